package kubeschema

import (
	"cmp"
	"slices"
)

// KindsOfResource returns the built-in kinds, and those of the catalog's CRDs, that
// have a resource such as deployments. The group, the resource or both may be AnyName.
func (c *Catalog) KindsOfResource(group, resource string) []*Kind {
	var found []GroupKind
	add := func(gk GroupKind, name string) {
		if (group == AnyName || group == gk.Group) && (resource == AnyName || resource == name) {
			found = append(found, gk)
		}
	}
	for _, r := range builtinResources {
		add(r.groupKind(), r.name)
	}
	for gk, crd := range c.crds {
		add(gk, crd.Spec.Names.Plural)
	}
	slices.SortFunc(found, func(a, b GroupKind) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
	})
	var kinds []*Kind
	for _, gk := range slices.Compact(found) {
		kinds = append(kinds, c.Kind(gk))
	}
	return kinds
}
