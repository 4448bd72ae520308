package jsontree

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubegraft/kubegraft/test/helpers/property"
)

// versionsOfList makes edited copies of one list, each from any earlier one, and calls check with each and the items that it must have.
func versionsOfList(t *rapid.T, check func(list *Node, want []*Node)) {
	lists, items := []*Node{NewArray(NewInt(0))}, map[*Node][]*Node{}
	items[lists[0]] = lists[0].Items()
	for i := range rapid.Int64Range(1, 40).Draw(t, "edits") {
		from, item := rapid.SampledFrom(lists).Draw(t, "from"), NewInt(i+1)
		var list *Node
		if rapid.IntRange(0, 3).Draw(t, "edit") > 0 {
			list = from.Append(item)
			items[list] = append(slices.Clone(items[from]), item)
		} else {
			list = from.WithItems(slices.Concat([]*Node{item}, from.Items()))
			items[list] = slices.Concat([]*Node{item}, items[from])
		}
		lists = append(lists, list)
		check(list, items[list])
		earlier := rapid.SampledFrom(lists).Draw(t, "earlier")
		check(earlier, items[earlier])
	}
}

func TestAppendChangesNoOtherVersionOfAList(t *testing.T) {
	property.Check(t, 200, func(t *rapid.T) {
		versionsOfList(t, func(list *Node, want []*Node) {
			if !slices.Equal(list.Items(), want) {
				t.Fatalf("got %s, want %s", list.JSON(), NewArray(want...).JSON())
			}
		})
	})
}

func TestListIndexesHaveEachItemOnce(t *testing.T) {
	property.Check(t, 200, func(t *rapid.T) {
		var indexes ListIndexes[[]*Node]
		versionsOfList(t, func(list *Node, want []*Node) {
			index, missing := indexes.For(list)
			*index = append(*index, missing...)
			if !slices.Equal(*index, want) {
				t.Fatalf("the index has %s, want %s", NewArray(*index...).JSON(), list.JSON())
			}
		})
	})
}

func TestALongerListTakesOverTheIndex(t *testing.T) {
	var indexes ListIndexes[struct{}]
	list, item := NewArray(NewInt(1), NewInt(2)), NewInt(3)
	indexes.For(list)
	if _, missing := indexes.For(list.Append(item)); !slices.Equal(missing, []*Node{item}) {
		t.Errorf("got %s to add, want only the new item", NewArray(missing...).JSON())
	}
}
