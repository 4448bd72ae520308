package kubeschema

import (
	"cmp"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
)

// Join returns one description of a custom kind that has the pod templates of several. They must come
// from one catalog. Only the types on the way to a template are copied, so a request can afford it.
func Join(kinds []*Kind) *Kind {
	if len(kinds) == 1 {
		return kinds[0]
	}
	withPods := slices.DeleteFunc(slices.Clone(kinds), func(kind *Kind) bool { return !kind.HasPod })
	if len(withPods) == 0 {
		return kinds[0]
	}
	// A path may lead through the place of a shorter one, whose type must then not replace it.
	slices.SortStableFunc(withPods, func(a, b *Kind) int { return cmp.Compare(len(a.TemplatePath()), len(b.TemplatePath())) })

	joined := *withPods[0]
	joined.Versions = slices.Clone(joined.Versions)
	for _, kind := range withPods[1:] {
		joined.PodPaths = slices.Concat(joined.PodPaths, kind.PodPaths)
		for i := range joined.Versions {
			joined.Versions[i].Type = graft(joined.Versions[i].Type, kind.Versions[i].Type, kind.TemplatePath())
		}
	}
	return &joined
}

// graft returns t with what another type of the same value has at the end of a path, and on the way there.
func graft(t, from *Type, path fieldpath.Path) *Type {
	if len(path) == 0 || t.Shape != from.Shape {
		return from
	}
	if path[0].Items() {
		if !from.HoldsPods {
			return t // This version has no room for the template.
		}
		return from.with(func(list *Type) { list.Elem = graft(t.Elem, from.Elem, path[1:]) })
	}
	key := path[0].Key
	field := from.Fields[key]
	if field == nil {
		return t
	}
	return t.with(func(parent *Type) { parent.Fields[key] = field.withType(graft(t.Child(key), field.Type, path[1:])) })
}
