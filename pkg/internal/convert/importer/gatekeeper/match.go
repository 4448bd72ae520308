package gatekeeper

import (
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// The values of match.scope that narrow it.
const (
	namespacedScope = "Namespaced"
	clusterScope    = "Cluster"
)

// criteria is a mutator's match.
type criteria struct {
	source draft.Field
	kinds  []kindsEntry
	scope  string
	// match and when have all the rest.
	match v1alpha1.Match
	when  []celsyntax.Expr
}

// kindsEntry is an item of match.kinds. A list that is nil stands for any.
type kindsEntry struct {
	source        draft.Field
	groups, kinds []string
}

func readMatch(field draft.Field) criteria {
	field.Only("source", "kinds", "scope", "name", "namespaces", "excludedNamespaces", "labelSelector", "namespaceSelector")
	checkSource(field.Get("source"))
	c := criteria{source: field, scope: field.Get("scope").Text(), match: v1alpha1.Match{
		Namespaces:        readGlobs(field.Get("namespaces")),
		ExcludeNamespaces: readGlobs(field.Get("excludedNamespaces")),
		ObjectSelector:    readSelector(field.Get("labelSelector")),
		NamespaceSelector: readSelector(field.Get("namespaceSelector")),
	}}
	if !slices.Contains([]string{"", "*", namespacedScope, clusterScope}, c.scope) {
		field.Get("scope").Refuse(`Gatekeeper takes this for "*", which is hardly what is meant`, `write Namespaced, Cluster or "*"`)
	}
	if name := readGlob(field.Get("name")); strings.Trim(name, "*") != "" {
		c.match.Names = []string{name}
		// A rule tries every glob on generateName, and Gatekeeper only one that ends in *.
		if !strings.HasSuffix(name, "*") {
			c.when = append(c.when, celsyntax.Fill("has(object.metadata.name)"))
		}
	}
	for _, entry := range field.Get("kinds").Items() {
		entry.Only("apiGroups", "kinds")
		c.kinds = append(c.kinds, kindsEntry{source: entry, groups: nilIfAny(entry.Get("apiGroups").Strings()), kinds: nilIfAny(entry.Get("kinds").Strings())})
	}
	if len(c.kinds) == 0 {
		c.kinds = []kindsEntry{{source: field}}
	}
	return c
}

func checkSource(field draft.Field) {
	switch field.Text() {
	case "", "All", "Original":
	case "Generated":
		field.Refuse("the mutator runs only on the objects that Gatekeeper makes up for its constraints, and on no write", "leave it with Gatekeeper")
	default:
		field.Malformed("want All, Original or Generated")
	}
}

func readGlobs(field draft.Field) []string {
	var globs []string
	for _, item := range field.Items() {
		globs = append(globs, readGlob(item))
	}
	return globs
}

func readGlob(field draft.Field) string {
	glob := field.Text()
	if strings.Contains(strings.TrimSuffix(strings.TrimPrefix(glob, "*"), "*"), "*") {
		field.Malformed("Gatekeeper accepts * only at the start and at the end")
	}
	return glob
}

// readSelector returns nil for a selector that selects everything.
func readSelector(field draft.Field) *metav1.LabelSelector {
	selector := draft.Decode[metav1.LabelSelector](field)
	if selector == nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		return nil
	}
	if _, err := metav1.LabelSelectorAsSelector(selector); err != nil {
		field.Malformed(err.Error())
	}
	return selector
}

func nilIfAny(names []string) []string {
	if slices.Contains(names, kubeschema.AnyName) {
		return nil
	}
	return names
}

func (e kindsEntry) matches(gk kubeschema.GroupKind) bool {
	return (e.groups == nil || slices.Contains(e.groups, gk.Group)) && (e.kinds == nil || slices.Contains(e.kinds, gk.Kind))
}

// selection is some of the objects that a mutator matches, for which one rule can be written.
type selection struct {
	// kind is that of the objects, or the stand-in of a wildcard.
	kind       *kubeschema.Kind
	objectType *kubeschema.Type
	// isNamespaced is set if each of the objects is known to be in a namespace.
	isNamespaced bool
	// rule starts with the match alone.
	rule draft.Rule
}

// newSelection has all the criteria but the kinds and the scope.
func (c criteria) newSelection(kind *kubeschema.Kind) selection {
	return selection{
		kind:         kind,
		objectType:   kind.Versions[0].Type,
		isNamespaced: kind.Scope == kubeschema.Namespaced || c.scope == namespacedScope,
		rule:         draft.Rule{Kinds: []kubeschema.GroupKind{kind.GroupKind}, Match: c.match, When: c.when},
	}
}

// require adds a condition to the selection's match.
func (s *selection) require(test celsyntax.Expr) {
	s.rule.When = append(slices.Clip(s.rule.When), test)
}

// selectKind reports false if the criteria match no object of the kind.
func (c criteria) selectKind(kind *kubeschema.Kind) (selection, bool) {
	s := c.newSelection(kind)
	isListed := slices.ContainsFunc(c.kinds, func(e kindsEntry) bool { return e.matches(kind.GroupKind) })
	switch {
	case c.scope == namespacedScope && kind.Scope == kubeschema.UnknownScope:
		s.require(isInNamespace())
	case c.scope == clusterScope && kind.Scope == kubeschema.UnknownScope:
		s.require(celsyntax.Not(isInNamespace()))
	case c.scope == namespacedScope:
		return s, isListed && kind.Scope == kubeschema.Namespaced
	case c.scope == clusterScope:
		return s, isListed && kind.Scope == kubeschema.Cluster
	}
	return s, isListed
}

func isInNamespace() celsyntax.Expr { return celsyntax.Fill("has(object.metadata.namespace)") }

// existsAsKind reports whether a kind is built in, or could come from a CRD.
func existsAsKind(gk kubeschema.GroupKind) bool {
	name := gk.Group + "/" + gk.Kind
	if gk.Group == "" {
		name = gk.Kind
	}
	kinds, _ := kubeschema.ParseKinds(name)
	return slices.Equal(kinds, []kubeschema.GroupKind{gk})
}

// refuseUnknownKinds refuses a name in a list of kinds that is in none of the groups that go with it. It may be one that
// Gatekeeper meets only in a subresource, such as Scale, so a rule without it could do less than the mutator.
func refuseUnknownKinds(field draft.Field, known map[string]bool) {
	for _, item := range field.Items() {
		if !known[item.Text()] {
			item.Refuse("no rule can match a kind of this name in these groups and versions", "correct the name, the group or the version, or remove the kind")
		}
	}
}

// mostKinds bounds the pairs of a group and a kind in one mutator, each of which is compiled.
const mostKinds = 500

func refuseTooManyKinds(field draft.Field) {
	field.Refuse("this comes to more than "+strconv.Itoa(mostKinds)+" kinds", "split the mutator")
}
