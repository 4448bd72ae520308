package merge

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Revert returns after with the values at some paths as they are in before. The
// parents that were made only to hold those values go too. The paths are a Locator's.
func Revert(t *kubeschema.Type, before, after *jsontree.Node, paths []fieldpath.Path) *jsontree.Node {
	if len(paths) == 0 {
		return after
	}
	reverted := new(reverter).revert(t, before, after, setOf(paths))
	if jsontree.Equal(reverted, before) {
		return before
	}
	return reverted
}

// RemoveAll removes the values at a Locator's paths in one pass, and leaves their parents.
func RemoveAll(t *kubeschema.Type, object *jsontree.Node, paths []fieldpath.Path) *jsontree.Node {
	if len(paths) == 0 {
		return object
	}
	r := reverter{keepParents: true}
	return r.revert(t, nil, object, setOf(paths))
}

type pathSet = fieldpath.Index[struct{}]

func setOf(paths []fieldpath.Path) *pathSet {
	set := &pathSet{}
	for _, path := range paths {
		set.Add(path, struct{}{})
	}
	return set
}

type reverter struct {
	Locator
	keepParents bool
}

func (r *reverter) revert(t *kubeschema.Type, before, after *jsontree.Node, paths *pathSet) *jsontree.Node {
	if paths == nil || before == after {
		return after
	}
	if paths.Here() != nil {
		return before // A path ends at this very value.
	}
	var reverted *jsontree.Node
	if after.Kind() == jsontree.Array || after.IsNull() && before.Kind() == jsontree.Array {
		reverted = r.revertItems(t, before, after, paths)
	} else {
		reverted = r.revertFields(t, before, after, paths)
	}
	emptied := reverted != after && len(reverted.Members())+len(reverted.Items()) == 0
	if emptied && before.IsNull() && !r.keepParents {
		return before
	}
	return reverted
}

func (r *reverter) revertFields(t *kubeschema.Type, before, after *jsontree.Node, paths *pathSet) *jsontree.Node {
	var changes []jsontree.Member
	for _, key := range jsontree.ChangedKeys(before, after) {
		value := r.revert(t.Child(key), before.Get(key), after.Get(key), paths.Below(fieldpath.Segment{Key: key}))
		changes = append(changes, jsontree.Member{Key: key, Value: value})
	}
	return after.With(changes...)
}

func (r *reverter) revertItems(t *kubeschema.Type, before, after *jsontree.Node, paths *pathSet) *jsontree.Node {
	origins := jsontree.Origins(before, after)
	var items []*jsontree.Node
	for i, item := range after.Items() {
		if kept := r.revert(t.Item(), origins[i], item, paths.Below(r.Item(t, after, i))); kept != nil {
			items = append(items, kept)
		}
	}
	// An item that was removed goes back as near as can be to where it was.
	for i, survivor := range jsontree.Origins(after, before) {
		if survivor == nil && paths.Below(ItemSegment(t, before.Items()[i])).Here() != nil {
			items = slices.Insert(items, min(i, len(items)), before.Items()[i])
		}
	}
	return after.WithItems(items)
}
