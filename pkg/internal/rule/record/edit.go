// Package record remembers what rules wrote into an object, so that a later write
// can take it out again. docs/record.md describes the annotation that holds it.
//
// Four forms of an object appear throughout, all of them without that annotation:
//
//	object      as the request has it
//	own         object without our edits: what the user wrote
//	oldObject   as the cluster has it stored
//	oldOwn      oldObject without our edits
//
// To read it, start at History.
package record

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// Author is the rule that made an edit.
type Author struct {
	Rule string
	// CreateOnly is set if the rule did not match updates.
	CreateOnly bool
}

// Edit is one value that a rule added, overwrote or removed.
type Edit struct {
	Author
	// Path names list items as they were just after the edit or, if it removed one, just before.
	Path fieldpath.Path
	// Was is nil if the value was added, and Value is nil if it was removed.
	Was, Value *jsontree.Node
	// After names the item that came before a list item which was removed or moved.
	// It is nil for the first item of a list.
	After *fieldpath.Segment
}

// Overwrites reports whether the edit put one scalar in the place of another.
func (e Edit) Overwrites() bool { return e.Was.IsScalar() && e.Value.IsScalar() }

func (e Edit) removes() bool { return e.Value == nil }

// Between returns the edits with which one rule turned before into after. Both are
// edited copies of own. To undo the edits, go through them from the last to the first.
func Between(author Author, t *kubeschema.Type, own, before, after *jsontree.Node) []Edit {
	d := differ{author: author}
	d.value(nil, t, own, before, after)
	return d.edits
}

type differ struct {
	author  Author
	locator merge.Locator
	edits   []Edit
}

func (d *differ) add(path fieldpath.Path, was, value *jsontree.Node, after *fieldpath.Segment) {
	d.edits = append(d.edits, Edit{Author: d.author, Path: path, Was: was, Value: value, After: after})
}

func (d *differ) value(path fieldpath.Path, t *kubeschema.Type, own, before, after *jsontree.Node) {
	bothAre := func(kind jsontree.Kind) bool { return before.Kind() == kind && after.Kind() == kind }
	switch {
	case before == after, before.IsNull() && after.IsNull():
	case before.IsNull():
		// If the user has a value here, an earlier rule removed it, and together the two overwrite it.
		d.add(path, orNil(own), after, nil)
	case bothAre(jsontree.Object):
		// The same edits are to give the same record, in whatever order the object has its keys.
		for _, key := range slices.Sorted(slices.Values(jsontree.ChangedKeys(before, after))) {
			d.value(path.Join(fieldpath.Segment{Key: key}), t.Child(key), own.Get(key), before.Get(key), after.Get(key))
		}
	case bothAre(jsontree.Array) && t.Identity != nil:
		d.keyedItems(path, t, own, before, after)
	case bothAre(jsontree.Array) && hasSameItems(before, after):
		d.itemsByIndex(path, t, own, before, after)
	case !jsontree.Equal(before, after):
		d.add(path, before, orNil(after), nil)
	}
}

func orNil(value *jsontree.Node) *jsontree.Node {
	if value.IsNull() {
		return nil
	}
	return value
}

// hasSameItems reports whether a list's items were at most edited where they are, as a step with each does.
func hasSameItems(before, after *jsontree.Node) bool {
	return slices.Equal(jsontree.Origins(before, after), before.Items())
}

func (d *differ) itemsByIndex(path fieldpath.Path, t *kubeschema.Type, own, before, after *jsontree.Node) {
	ownItems := jsontree.Origins(own, after)
	for i, item := range after.Items() {
		d.value(path.Join(fieldpath.Segment{Nth: i}), t.Item(), ownItems[i], before.Items()[i], item)
	}
}

func (d *differ) keyedItems(path fieldpath.Path, t *kubeschema.Type, own, before, after *jsontree.Node) {
	list := userList{t: t, own: own, locator: &d.locator}
	survivors := map[int]int{} // It maps an index in after to one in before.
	survived := map[int]bool{}
	for _, pair := range jsontree.Survivors(before, after) {
		survivors[pair.After] = pair.Before
		survived[pair.Before] = true
	}

	// Removals come first, and from the back, so that they are undone last, and from the front.
	for i, item := range slices.Backward(before.Items()) {
		if !survived[i] {
			d.add(path.Join(d.locator.Item(t, before, i)), item, nil, list.predecessor(before, i))
		}
	}
	for i, item := range after.Items() {
		index, isSurvivor := survivors[i]
		if isSurvivor && before.Items()[index] == item {
			continue
		}
		segment := d.locator.Item(t, after, i)
		switch {
		case !isSurvivor:
			// The user has this item too if it was moved, or removed and then written anew.
			ownItem, predecessor := list.item(segment)
			d.add(path.Join(segment), ownItem, item, predecessor)
		case t.Identity.Of(item) != t.Identity.Of(before.Items()[index]):
			// The path of a single field would stop leading here once the item had its old identity back.
			d.add(path.Join(segment), before.Items()[index], item, list.predecessor(before, index))
		default:
			ownItem, _ := list.item(segment)
			d.value(path.Join(segment), t.Item(), ownItem, before.Items()[index], item)
		}
	}
}

// userList is a list as the user wrote it. An item that is put back takes its place among
// the user's own, since those that rules added may be gone by then, or in another order.
type userList struct {
	t       *kubeschema.Type
	own     *jsontree.Node
	locator *merge.Locator
}

// item returns the user's item that a segment names, or nil, and what names the one before it.
func (l userList) item(segment fieldpath.Segment) (item *jsontree.Node, predecessor *fieldpath.Segment) {
	index := l.locator.Index(l.t, l.own, segment)
	if index < 0 {
		return nil, nil
	}
	if index > 0 {
		predecessor = new(l.locator.Item(l.t, l.own, index-1))
	}
	return l.own.Items()[index], predecessor
}

// predecessor names the item before the one at an index of an edited list, or is nil.
// For one of the user's items, it passes over those that are not the user's.
func (l userList) predecessor(edited *jsontree.Node, index int) *fieldpath.Segment {
	isUsers := func(i int) bool { return l.locator.Index(l.t, l.own, l.locator.Item(l.t, edited, i)) >= 0 }
	for i := index - 1; i >= 0; i-- {
		if isUsers(i) || !isUsers(index) {
			return new(l.locator.Item(l.t, edited, i))
		}
	}
	return nil
}
