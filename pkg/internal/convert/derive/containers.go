package derive

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// containerListsOf returns the paths of the lists that a step with the target Containers goes through.
func containerListsOf(kind *kubeschema.Kind) []fieldpath.Path {
	if !kind.HasPod {
		return nil
	}
	spec := kind.TemplatePath().Join(fieldpath.Segment{Key: "spec"})
	return []fieldpath.Path{
		spec.Join(fieldpath.Segment{Key: kubeschema.AppContainers}),
		spec.Join(fieldpath.Segment{Key: kubeschema.InitContainers}),
	}
}

// containers makes each edit once, for all the containers that have it.
func (l *keyedList) containers(survivors []survivor, newContainers []*jsontree.Node) {
	list := l.site.path()
	var shared []edit
	indexes := map[string]int{}
	for _, s := range survivors {
		name := s.is.Get("name").Text()
		own := l.site.inItem(l.t.ItemSegment(s.was))
		for _, e := range inOnePiece(l.apart(func() { l.fields(own, l.t.Item(), s.was, s.is) })) {
			e.each = slices.Clone(e.each)
			e.each[len(list)] = fieldpath.Segment{}
			id := e.id()
			if _, isKnown := indexes[id]; !isKnown {
				indexes[id] = len(shared)
				shared = append(shared, e)
			}
			shared[indexes[id]].containers = append(shared[indexes[id]].containers, name)
		}
	}
	for _, e := range shared {
		// A step for every container also reaches the new ones, if only in the second pass.
		wouldChange := func(container *jsontree.Node) bool { return !e.spares(l.t.Item(), container, len(list)+1) }
		if len(e.containers) == len(survivors) && !slices.ContainsFunc(newContainers, wouldChange) {
			e.containers = nil
		}
		if slices.Contains(e.containers, "") {
			l.refuse(list, "a rule tells containers apart by their names, and one has none; give it a name in both files")
		}
		l.edits = append(l.edits, e)
	}
}

// spares reports whether an edit surely leaves a container as it is. depth is the length of the path to the container.
func (e edit) spares(t *kubeschema.Type, container *jsontree.Node, depth int) bool {
	if len(e.each) > depth {
		return container.Get(e.each[depth].Key).IsNull()
	}
	t, value := t.Child(e.keys...), container.Get(e.keys...)
	switch {
	case e.verb == removes:
		return value.IsNull()
	case e.verb == appends || e.verb == prepends:
		return slices.ContainsFunc(value.Items(), func(item *jsontree.Node) bool { return jsontree.Equal(item, e.marker) })
	case hasIdentity(t):
		return !slices.ContainsFunc(e.value.Items(), func(item *jsontree.Node) bool {
			return !slices.ContainsFunc(value.Items(), func(own *jsontree.Node) bool { return same(t.Item(), own, item) })
		})
	default:
		return same(t, value, e.value)
	}
}

// inOnePiece joins the items that are added at one end of a list. If each went into the step for the
// containers that share it, the order of the steps would decide that of the items.
func inOnePiece(edits []edit) []edit {
	var joined []edit
	for len(edits) > 0 {
		first := edits[0]
		isAlike := func(e edit) bool {
			return e.verb != removes && e.verb == first.verb && slices.Equal(e.keys, first.keys) && e.each.Equal(first.each)
		}
		length := 1
		for length < len(edits) && isAlike(edits[length]) {
			length++
		}
		if length > 1 {
			var items []*jsontree.Node
			for _, e := range edits[:length] {
				items = append(items, e.value.Items()...)
			}
			first.value = jsontree.NewArray(items...)
		}
		joined, edits = append(joined, first), edits[length:]
	}
	return joined
}
