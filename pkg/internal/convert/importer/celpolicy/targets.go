package celpolicy

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// target is a resource, and which writes to it are matched.
type target struct {
	resource
	// version is the one that the policy is written for.
	version string
	match   v1alpha1.Match
	when    expr
	notes   []string
}

// targets returns the resources that all of some constraints match.
func (s *source) targets(all []constraints) []target {
	var candidates []target
	for _, named := range s.resources(all) {
		candidates = append(candidates, s.target(named, all))
	}
	var targets []target
	for _, candidate := range candidates {
		// What is matched just as a wildcard around it is needs no rule of its own. Anything else is taken out of the wildcard.
		var around []target
		for _, other := range candidates {
			if other.spans(candidate.resource) {
				around = append(around, other)
			}
		}
		isCovered := len(around) > 0 && !slices.ContainsFunc(around, candidate.differsFrom)
		if isCovered || celsyntax.IsFalse(candidate.when) {
			continue
		}
		for _, other := range candidates {
			hasOwnWildcard := slices.ContainsFunc(candidates, func(between target) bool {
				return candidate.spans(between.resource) && between.spans(other.resource) && between.differsFrom(candidate)
			})
			if candidate.spans(other.resource) && other.differsFrom(candidate) && !hasOwnWildcard {
				candidate.match.ExcludeKinds = append(candidate.match.ExcludeKinds, kindName(other.groupKind))
			}
		}
		targets = append(targets, candidate)
	}
	if len(targets) == 0 {
		all[len(all)-1].at.Refuse("it matches no create or update of a resource in a version that is served", "correct the resource rules")
	}
	return targets
}

func (t target) differsFrom(other target) bool {
	return !celsyntax.Same(t.when, other.when) || !slices.Equal(t.match.Operations, other.match.Operations)
}

// target returns which writes to a resource some constraints match. Its condition is false if they match none.
func (s *source) target(r resource, all []constraints) target {
	made := target{resource: r}
	onCreate, onUpdate := s.condition(&made, all, "CREATE"), s.condition(&made, all, "UPDATE")
	switch {
	case r.subresource == kubeschema.BindingSubresource:
		made.when = onCreate
	case r.subresource != "", celsyntax.Same(onCreate, onUpdate):
		made.when = onUpdate
	case celsyntax.IsFalse(onUpdate):
		made.when, made.match.Operations = onCreate, []v1alpha1.Operation{v1alpha1.OperationCreate}
	case celsyntax.IsFalse(onCreate):
		made.when, made.match.Operations = onUpdate, []v1alpha1.Operation{v1alpha1.OperationUpdate}
	default:
		made.when = celsyntax.Choose(celsyntax.Fill("request.operation == 'CREATE'"), onCreate, onUpdate)
	}
	if r.subresource != "" && r.subresource != kubeschema.EphemeralSubresource {
		made.match.Subresources = []v1alpha1.Subresource{v1alpha1.Subresource(r.subresource)}
	}
	for _, c := range all {
		made.match.ObjectSelector = bothSelectors(made.match.ObjectSelector, c.objectSelector)
		if r.kind.Scope != kubeschema.Cluster || r.groupKind == kubeschema.NamespaceKind {
			made.match.NamespaceSelector = bothSelectors(made.match.NamespaceSelector, c.namespaceSelector)
		}
	}
	if s.namespace != "" {
		made.match.Namespaces = []string{s.namespace}
		if r.kind.Scope == kubeschema.Cluster {
			made.when = celsyntax.Bool(false)
		}
	}
	if r.kind.IsStandIn() {
		made.notes = append(made.notes, "Here a wildcard leaves out Events, Leases, Nodes and a few more. Name any of those that you want.")
		if made.match.NamespaceSelector != nil {
			made.notes = append(made.notes, "With a namespaceSelector, it also leaves out the cluster-scoped kinds but Namespace.")
		}
	}
	return made
}

// condition returns the test that all of some constraints match a request to a target with one operation.
func (s *source) condition(made *target, all []constraints, operation string) expr {
	var tests []expr
	for _, c := range all {
		anyOf := func(rules []resourceRule) expr {
			var options []expr
			for _, r := range rules {
				if r.covers(made.resource, operation) {
					options = append(options, celsyntax.And(s.versionTest(made, r, c.isExact), s.nameTest(made, r.names), scopeTest(made.resource, r.scope)))
				}
			}
			return celsyntax.Or(options...)
		}
		if len(c.included) > 0 {
			tests = append(tests, anyOf(c.included))
		}
		tests = append(tests, celsyntax.Not(anyOf(c.excluded)))
	}
	return celsyntax.And(tests...)
}

func (s *source) versionTest(made *target, r resourceRule, isExact bool) expr {
	requested := celsyntax.Fill("request.kind.version")
	if made.kind.IsStandIn() {
		if slices.Contains(r.versions, kubeschema.AnyName) {
			return celsyntax.Bool(true)
		}
		if !isExact {
			made.addNote("The policy also matches other versions of the kinds that have one of its apiVersions. This rule does not.")
		}
		return celsyntax.OneOf(requested, r.versions)
	}
	listed := r.versionsOf(made.kind)
	if len(listed) == 0 {
		return celsyntax.Bool(false)
	}
	if made.version == "" {
		made.version = listed[0]
	}
	if len(listed) == len(made.kind.Versions) {
		return celsyntax.Bool(true)
	}
	if isExact {
		return celsyntax.OneOf(requested, listed)
	}
	made.addNote("The policy gets a " + made.kind.Kind + " of another version converted to " + made.version + ". This rule gets it as it is sent.")
	return celsyntax.Bool(true)
}

func (t *target) addNote(note string) {
	if !slices.Contains(t.notes, note) {
		t.notes = append(t.notes, note)
	}
}

func (s *source) nameTest(made *target, names []string) expr {
	if len(names) == 0 {
		return celsyntax.Bool(true)
	}
	hasName := celsyntax.OneOf(requestName(), names)
	if s.tool != kyverno {
		return hasName
	}
	// Kyverno takes each name for a prefix of the generateName of an object that has no name yet, as most Pods do not.
	if made.groupKind != kubeschema.PodKind {
		made.addNote("Kyverno also matches a generateName that starts with one of the resourceNames. This rule does not.")
		return hasName
	}
	var prefixes []expr
	for _, name := range names {
		prefixes = append(prefixes, celsyntax.Fill("object.metadata.?generateName.orValue('').startsWith(_1)", celsyntax.String(name)))
	}
	return celsyntax.Or(hasName, celsyntax.And(celsyntax.Fill("!has(object.metadata.name)"), celsyntax.Or(prefixes...)))
}

// requestName allows for an object that has only a generateName, whose request has no name.
func requestName() expr { return celsyntax.Fill("request.?name.orValue('')") }

// scopeTest returns the condition that the scope of a resource rule puts on a wildcard.
func scopeTest(r resource, scope kubeschema.Scope) expr {
	if scope == kubeschema.UnknownScope || !r.kind.IsStandIn() {
		return celsyntax.Bool(true)
	}
	// A request for a Namespace has that as its namespace.
	isNamespaced := celsyntax.Fill("request.?namespace.orValue('') != '' && request.kind.kind != 'Namespace'")
	if scope == kubeschema.Cluster {
		return celsyntax.Not(isNamespaced)
	}
	return isNamespaced
}
