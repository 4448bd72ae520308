package kubeschema

import (
	"maps"
	"slices"
)

// BuiltinKinds is for the tests that import the package discovery, and so cannot be in this one.
func BuiltinKinds() []GroupKind {
	var kinds []GroupKind
	for _, r := range builtinResources {
		if !slices.Contains(kinds, r.groupKind()) {
			kinds = append(kinds, r.groupKind())
		}
	}
	return kinds
}

// NamesWithPrerequisites returns every name that CheckRelease might refuse.
func (t *Type) NamesWithPrerequisites() []string {
	return slices.Collect(maps.Keys(t.prerequisites))
}
