package gatekeeper

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// appliedKind is a kind of applyTo, with the API versions in which it is mutated in each operation.
type appliedKind struct {
	kind               *kubeschema.Kind
	onCreate, onUpdate []string
}

// selectByApplyTo returns the objects that are both in applyTo and in the match.
func (c criteria) selectByApplyTo(field draft.Field, l location, catalog *kubeschema.Catalog) []selection {
	if len(field.Items()) == 0 {
		field.Malformed("Gatekeeper needs an applyTo")
	}
	var selections []selection
	for _, applied := range readApplyTo(field, catalog) {
		s, isMatched := c.selectKind(applied.kind)
		switch {
		case !isMatched:
		case slices.Equal(applied.onCreate, applied.onUpdate):
			selections = append(selections, s.narrowed(l, applied.onCreate)...)
		default:
			selections = append(selections, s.narrowed(l, applied.onCreate, v1alpha1.OperationCreate)...)
			selections = append(selections, s.narrowed(l, applied.onUpdate, v1alpha1.OperationUpdate)...)
		}
	}
	if len(selections) == 0 {
		c.source.Refuse("the mutator never changes anything, since this leaves none of the kinds of applyTo", deleteOrCorrect)
	}
	return selections
}

// readApplyTo passes over the pairs of a group and a kind that do not exist, as apps and Pod in an entry for Pods and Deployments.
func readApplyTo(field draft.Field, catalog *kubeschema.Catalog) []*appliedKind {
	var applied []*appliedKind
	known := map[string]bool{}
	pairs := 0
	for _, entry := range field.Items() {
		entry.Only("groups", "versions", "kinds", "operations")
		groups, versions, names := readNames(entry.Get("groups")), readNames(entry.Get("versions")), readNames(entry.Get("kinds"))
		onCreate, onUpdate := readOperations(entry.Get("operations"))
		pairs += len(groups) * len(names)
		if pairs > mostKinds || len(versions) > mostKinds {
			refuseTooManyKinds(field)
			return nil
		}
		for _, gk := range existingKinds(groups, names) {
			kind := catalog.Kind(gk)
			served := slices.DeleteFunc(slices.Clone(versions), func(version string) bool { return !mayServe(kind, version) })
			if len(served) == 0 {
				continue
			}
			known[gk.Kind] = true
			i := slices.IndexFunc(applied, func(a *appliedKind) bool { return a.kind.GroupKind == gk })
			if i < 0 {
				i = len(applied)
				applied = append(applied, &appliedKind{kind: kind})
			}
			if onCreate {
				applied[i].onCreate = union(applied[i].onCreate, served)
			}
			if onUpdate {
				applied[i].onUpdate = union(applied[i].onUpdate, served)
			}
		}
	}
	for _, entry := range field.Items() {
		refuseUnknownKinds(entry.Get("kinds"), known)
	}
	return applied
}

func readNames(field draft.Field) []string {
	names := field.Strings()
	if len(names) == 0 {
		field.Malformed("Gatekeeper needs groups, versions and kinds in each entry")
	}
	if slices.Contains(names, kubeschema.AnyName) {
		field.Refuse("* is no wildcard in applyTo, and Gatekeeper matches nothing by it", "name each one that the mutator is for")
	}
	return names
}

func readOperations(field draft.Field) (onCreate, onUpdate bool) {
	operations := field.Strings()
	if len(operations) == 0 || slices.Equal(operations, []string{"*"}) {
		return true, true
	}
	if len(union(operations, nil)) < len(operations) {
		field.Malformed("Gatekeeper accepts no operation twice")
	}
	for _, item := range field.Items() {
		switch v1alpha1.Operation(item.Text()) {
		case v1alpha1.OperationCreate:
			onCreate = true
		case v1alpha1.OperationUpdate:
			onUpdate = true
		default:
			item.Malformed(`want CREATE, UPDATE, or "*" alone`)
		}
	}
	return onCreate, onUpdate
}

func existingKinds(groups, names []string) []kubeschema.GroupKind {
	var kinds []kubeschema.GroupKind
	for _, name := range names {
		for _, group := range groups {
			if gk := (kubeschema.GroupKind{Group: group, Kind: name}); existsAsKind(gk) {
				kinds = append(kinds, gk)
			}
		}
	}
	return kinds
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// mayServe is true of every version of a custom kind, whose CRD may gain one.
func mayServe(kind *kubeschema.Kind, version string) bool {
	return !kind.Builtin || kind.Version(version).Name == version
}

// narrowed returns the part of a selection that is in some versions and operations, or nothing if there are no versions.
// Gatekeeper's webhook is sent an object in the version of the request, and passes over one that applyTo does not list.
func (s selection) narrowed(l location, versions []string, operations ...v1alpha1.Operation) []selection {
	if len(versions) == 0 {
		return nil
	}
	// A rule fails on a version that lacks its field, where Gatekeeper's edit is only dropped.
	lacksLocation := func(version string) bool { return l.lookUp(s.kind.Version(version).Type) != nil }
	if fitting := slices.DeleteFunc(slices.Clone(versions), lacksLocation); len(fitting) > 0 {
		versions = fitting
	}
	s.rule.Match.Operations = operations
	s.objectType = s.kind.Version(versions[0]).Type
	// No cluster serves an alpha version of a built-in kind unless it is told to.
	isLeftOut := func(v kubeschema.Version) bool {
		return !slices.Contains(versions, v.Name) && (!s.kind.Builtin || !strings.Contains(v.Name, "alpha"))
	}
	if slices.ContainsFunc(s.kind.Versions, isLeftOut) {
		var apiVersions []string
		for _, version := range versions {
			apiVersions = append(apiVersions, schema.GroupVersion{Group: s.kind.Group, Version: version}.String())
		}
		s.require(celsyntax.OneOf(celsyntax.Fill("object.apiVersion"), apiVersions))
	}
	return []selection{s}
}
