package merge

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
)

// Revert returns after with the values at some paths as they are in before. The
// parents that were made only to hold those values go too. The paths are a Locator's.
func Revert(t *schema.Type, before, after *jsontree.Node, paths []fieldpath.Path) *jsontree.Node {
	if len(paths) == 0 {
		return after
	}
	index := &pathSet{}
	for _, path := range paths {
		index.Add(path, struct{}{})
	}
	reverted := new(Locator).revert(t, before, after, index)
	if jsontree.Equal(reverted, before) {
		return before
	}
	return reverted
}

type pathSet = fieldpath.Index[struct{}]

func (l *Locator) revert(t *schema.Type, before, after *jsontree.Node, paths *pathSet) *jsontree.Node {
	if paths == nil || before == after {
		return after
	}
	if paths.Here() != nil {
		return before
	}
	var reverted *jsontree.Node
	if after.Kind() == jsontree.Array {
		reverted = l.revertItems(t, before, after, paths)
	} else {
		reverted = l.revertFields(t, before, after, paths)
	}
	emptied := reverted != after && len(reverted.Members())+len(reverted.Items()) == 0
	if emptied && before.IsNull() {
		return before
	}
	return reverted
}

func (l *Locator) revertFields(t *schema.Type, before, after *jsontree.Node, paths *pathSet) *jsontree.Node {
	var changes []jsontree.Member
	revertField := func(key string) {
		value := l.revert(t.Child(key), before.Get(key), after.Get(key), paths.Below(fieldpath.Segment{Key: key}))
		changes = append(changes, jsontree.Member{Key: key, Value: value})
	}
	for _, m := range after.Members() {
		revertField(m.Key)
	}
	for _, m := range before.Members() {
		if after.Get(m.Key) == nil {
			revertField(m.Key)
		}
	}
	return after.With(changes...)
}

func (l *Locator) revertItems(t *schema.Type, before, after *jsontree.Node, paths *pathSet) *jsontree.Node {
	origins := jsontree.Origins(before, after)
	var items []*jsontree.Node
	for i, item := range after.Items() {
		if kept := l.revert(t.Item(), origins[i], item, paths.Below(l.Item(t, after, i))); kept != nil {
			items = append(items, kept)
		}
	}
	for i, survivor := range jsontree.Origins(after, before) {
		if survivor == nil && paths.Below(ItemSegment(t, before.Items()[i])).Here() != nil {
			items = slices.Insert(items, min(i, len(items)), before.Items()[i])
		}
	}
	return after.WithItems(items)
}
