package gatekeeper

import (
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// matchedKinds is match.kinds in a rule's terms.
type matchedKinds struct {
	named     []kubeschema.GroupKind
	wildcards []kubeschema.Wildcard
	// builtinInAnyGroup and customInAnyGroup are the names of kinds that come with the group "*".
	builtinInAnyGroup, customInAnyGroup []string
}

// selectByKinds returns the objects of an AssignMetadata, which has no applyTo.
func (c criteria) selectByKinds(catalog *kubeschema.Catalog) []selection {
	kinds := c.readKinds()
	var selections []selection
	for _, gk := range kinds.named {
		if slices.ContainsFunc(kinds.wildcards, func(w kubeschema.Wildcard) bool { return w.StandsFor(gk) }) {
			continue
		}
		s, isMatched := c.selectKind(catalog.Kind(gk))
		// A wildcard with a condition would be exact, but would have every write of the cluster sent to the webhook.
		if slices.Contains(kinds.builtinInAnyGroup, gk.Kind) {
			s.rule.Notes = []string{"Gatekeeper also matches a custom kind that has the name of one of these. If you have one, add it as group/Kind."}
		}
		if isMatched {
			selections = append(selections, s)
		}
	}
	if len(kinds.wildcards) > 0 {
		selections = append(selections, c.selectWildcards(kinds.wildcards)...)
	}
	if len(kinds.customInAnyGroup) > 0 {
		for _, s := range c.selectWildcards([]kubeschema.Wildcard{{Group: kubeschema.AnyName}}) {
			s.require(celsyntax.OneOf(celsyntax.Fill("object.kind"), kinds.customInAnyGroup))
			s.rule.Notes = []string{"The mutator gives no group, so every write is sent to this rule. To spare the others, name the kind as group/Kind."}
			selections = append(selections, s)
		}
	}
	if len(selections) == 0 {
		c.source.Get("scope").Refuse("the mutator never changes anything, since none of its kinds has this scope", deleteOrCorrect)
	}
	return selections
}

func (c criteria) readKinds() matchedKinds {
	var kinds matchedKinds
	known := map[string]bool{kubeschema.AnyName: true}
	pairs := 0
	for _, entry := range c.kinds {
		pairs += max(len(entry.groups), 1) * max(len(entry.kinds), 1)
		if pairs > mostKinds {
			refuseTooManyKinds(c.source.Get("kinds"))
			return matchedKinds{}
		}
		kinds.add(entry)
	}
	for _, gk := range kinds.named {
		known[gk.Kind] = true
	}
	for _, entry := range c.kinds {
		if entry.groups != nil && entry.kinds != nil {
			refuseUnknownKinds(entry.source.Get("kinds"), known)
		}
	}
	return kinds
}

func (k *matchedKinds) add(entry kindsEntry) {
	switch {
	case entry.kinds == nil && entry.groups == nil:
		k.wildcards = append(k.wildcards, kubeschema.Wildcard{Group: kubeschema.AnyName})
	case entry.kinds == nil:
		for _, group := range entry.groups {
			k.wildcards = append(k.wildcards, kubeschema.Wildcard{Group: group})
		}
	case entry.groups != nil:
		k.named = append(k.named, existingKinds(entry.groups, entry.kinds)...)
	default:
		for _, name := range entry.kinds {
			builtin := builtinKindsNamed(name)
			k.named = append(k.named, builtin...)
			if len(builtin) > 0 {
				k.builtinInAnyGroup = append(k.builtinInAnyGroup, name)
			} else {
				k.customInAnyGroup = append(k.customInAnyGroup, name)
			}
		}
	}
}

func builtinKindsNamed(name string) []kubeschema.GroupKind {
	var groups []string
	for ruleName, resource := range kubeschema.ResourcesByKindName() {
		if ruleName == name || strings.HasSuffix(ruleName, "/"+name) {
			groups = append(groups, resource.Group)
		}
	}
	return existingKinds(union(groups, nil), []string{name})
}

// selectWildcards keeps Gatekeeper's view of scopes. There, a filter on namespaces lets every object pass that is in none,
// except that a Namespace is tested itself. In a rule, such a filter keeps a wildcard from those objects, so they need another.
func (c criteria) selectWildcards(wildcards []kubeschema.Wildcard) []selection {
	all := c.newSelection(wildcards[0].StandIn())
	all.rule.Notes = []string{"Unlike in Gatekeeper, a wildcard leaves out Events, Leases, Nodes and some other kinds. Name those that you need."}
	all.rule.Kinds = nil
	for _, w := range wildcards {
		if gk := w.StandIn().GroupKind; !slices.Contains(all.rule.Kinds, gk) {
			all.rule.Kinds = append(all.rule.Kinds, gk)
		}
	}
	var namespaceKind []string
	if slices.ContainsFunc(wildcards, func(w kubeschema.Wildcard) bool { return w.StandsFor(kubeschema.NamespaceKind) }) {
		namespaceKind = []string{kubeschema.NamespaceKind.Kind}
	}
	hasFilter := len(c.match.Namespaces) > 0 || c.match.NamespaceSelector != nil

	switch {
	case c.scope == namespacedScope:
		all.rule.Match.ExcludeKinds = namespaceKind
		if !hasFilter {
			all.rule.Match.Namespaces = []string{"*"}
		}
		return []selection{all}
	case c.scope == clusterScope && !hasFilter:
		all.require(celsyntax.Not(isInNamespace()))
		return []selection{all}
	case !hasFilter:
		return []selection{all}
	}

	outside := all
	outside.rule.Match = v1alpha1.Match{ExcludeKinds: namespaceKind, Names: c.match.Names, ObjectSelector: c.match.ObjectSelector}
	outside.require(celsyntax.Not(isInNamespace()))
	outside.rule.Notes = slices.Concat([]string{"In Gatekeeper, an object that is in no namespace passes every filter on namespaces."}, all.rule.Notes)
	switch {
	case c.scope != clusterScope:
		return []selection{all, outside}
	case namespaceKind == nil:
		return []selection{outside}
	default:
		all.rule.Kinds, all.rule.Notes = []kubeschema.GroupKind{kubeschema.NamespaceKind}, nil
		return []selection{all, outside}
	}
}
