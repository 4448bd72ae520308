package record

import (
	"maps"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// listDiffer finds the edits of a list whose items have an identity.
type listDiffer struct {
	*ruleDiffer
	path               fieldpath.Path
	t                  *kubeschema.Type
	own, before, after *jsontree.Node
	// ownIndexes is set for a list of templates, and has the place in own of each item of after.
	ownIndexes []int
}

// run gives the edits that put an item back from the last item to the first. They are
// then undone from the first to the last, so that each finds the item before it in place.
func (l listDiffer) run() {
	origins := map[int]int{} // It maps a survivor's index in after to the one in before.
	survives := map[int]bool{}
	untouched, survivors := jsontree.SurvivorsOfEdit(l.before, l.after)
	for _, pair := range survivors {
		origins[pair.After] = pair.Before
		survives[pair.Before] = true
	}
	isAdded := func(index int) bool {
		_, isSurvivor := origins[index]
		return index >= untouched && !isSurvivor
	}

	// An item that goes and comes again was moved, or removed and written anew. That is one edit.
	isDone := map[int]bool{}
	for i, item := range slices.Backward(l.before.Items()) {
		if i < untouched {
			break
		}
		if survives[i] {
			continue
		}
		var successor *jsontree.Node
		if again := l.indexIn(l.after, l.before, i); isAdded(again) {
			successor, isDone[again] = l.after.Items()[again], true
		}
		l.add(l.pathOf(l.before, i), item, successor, l.predecessor(l.before, i))
	}
	if l.own != l.before {
		// The same holds for one of the user's items that an earlier rule removed.
		addedAgain := map[int]int{} // It maps an index in own to the one in after.
		for again := untouched; again < len(l.after.Items()); again++ {
			if !isAdded(again) || isDone[again] {
				continue
			}
			if i := l.indexIn(l.own, l.after, again); i >= 0 {
				addedAgain[i] = again
				isDone[again] = true
			}
		}
		for _, i := range slices.Backward(slices.Sorted(maps.Keys(addedAgain))) {
			l.add(l.pathOf(l.own, i), l.own.Items()[i], l.after.Items()[addedAgain[i]], l.predecessor(l.own, i))
		}
	}

	if l.t.HoldsPods {
		l.ownIndexes = l.t.PairItems(l.after, l.own)
	}
	for i := untouched; i < len(l.after.Items()); i++ {
		if origin, isSurvivor := origins[i]; isSurvivor {
			l.survivor(origin, i)
		} else if !isDone[i] {
			l.add(l.pathOf(l.after, i), nil, l.after.Items()[i], nil)
		}
	}
}

func (l listDiffer) survivor(beforeIndex, afterIndex int) {
	was, item := l.before.Items()[beforeIndex], l.after.Items()[afterIndex]
	if was == item {
		return
	}
	path := l.pathOf(l.after, afterIndex)
	if l.t.Identity.Of(was) != l.t.Identity.Of(item) {
		// The path of a single field would stop leading here once the item had its old identity back.
		l.add(path, was, item, l.predecessor(l.before, beforeIndex))
		return
	}
	if l.t.HoldsPods && l.t.HasNoName(item) {
		// The edits are for the record of the user's template, even if a rule has since removed an item before it.
		if index := l.ownIndexes[afterIndex]; index != jsontree.Unpaired {
			l.value(l.pathOf(l.own, index), l.t.Item(), l.own.Items()[index], was, item)
		}
		return
	}
	var own *jsontree.Node
	if index := l.indexIn(l.own, l.after, afterIndex); index >= 0 {
		own = l.own.Items()[index]
	}
	l.value(path, l.t.Item(), own, was, item)
}

func (l listDiffer) locatorFor(list *jsontree.Node) *merge.Locator {
	if list == l.own {
		return &l.inOwn
	}
	return &l.inEdited
}

func (l listDiffer) name(list *jsontree.Node, index int) fieldpath.Segment {
	return l.locatorFor(list).Item(l.t, list, index)
}

func (l listDiffer) pathOf(list *jsontree.Node, index int) fieldpath.Path {
	return l.path.Join(l.name(list, index))
}

// indexIn returns the place in one form of the list of the item at an index of another, or -1.
func (l listDiffer) indexIn(list, other *jsontree.Node, index int) int {
	return l.locatorFor(list).Index(l.t, list, l.name(other, index))
}

// predecessor names the item before the one at an index, or is nil. For one of the user's items it passes
// over those that rules added, since they may be gone, or in another order, by the time it is put back.
func (l listDiffer) predecessor(list *jsontree.Node, index int) *fieldpath.Segment {
	isUsers := func(i int) bool { return l.indexIn(l.own, list, i) >= 0 }
	for i := index - 1; i >= 0; i-- {
		if isUsers(i) || !isUsers(index) {
			return new(l.name(list, i))
		}
	}
	return nil
}
