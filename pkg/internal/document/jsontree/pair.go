package jsontree

import (
	"slices"
)

// An edited copy of a map or a list remembers the node that it was made from. So the
// items of an edited list can be paired with those of the original without a schema,
// even if an edit has renamed them. Two lists that were parsed apart have no such
// link, and are paired by the identities of their items, which kubeschema knows.

// Origins returns, for each item of an edited list, the item of the original
// list that it is or was made from, or nil if it is new. The caller must not change them.
func Origins(original, edited *Node) []*Node {
	before := original.Items()
	if slices.EqualFunc(before, edited.Items(), func(a, b *Node) bool { return a.lineage() == b.lineage() }) {
		return before // No item was added, removed or moved.
	}
	origins := make([]*Node, len(edited.Items()))
	for i, index := range pairBy(before, edited.Items(), (*Node).lineage) {
		if index != Unpaired {
			origins[i] = before[index]
		}
	}
	return origins
}

// OriginIndexes is Origins with the items' indexes in the original list, or Unpaired.
func OriginIndexes(original, edited *Node) []int {
	return pairBy(original.Items(), edited.Items(), (*Node).lineage)
}

// Pair is the index of one item in two versions of a list.
type Pair struct{ Before, After int }

// Survivors returns the items that are in both versions of a list, in an order that
// both share. An item that has moved in front of an earlier survivor counts as new. If
// after is not an edited copy of before, only an item with the same text survives.
func Survivors(before, after *Node) []Pair {
	untouched, later := SurvivorsOfEdit(before, after)
	survivors := make([]Pair, untouched, untouched+len(later))
	for i := range survivors {
		survivors[i] = Pair{Before: i, After: i}
	}
	return append(survivors, later...)
}

// SurvivorsOfEdit is Survivors in two parts: how many items at the start the edit has left
// untouched, and the survivors after those. So adding to a long list costs next to nothing.
func SurvivorsOfEdit(before, after *Node) (untouched int, later []Pair) {
	untouched = sharedItems(before.Items(), after.Items())
	beforeRest, afterRest := before.Items()[untouched:], after.Items()[untouched:]
	var indexes []int
	if after.lineage() == before.lineage() {
		indexes = pairBy(beforeRest, afterRest, (*Node).lineage)
	} else {
		indexes = pairBy(beforeRest, afterRest, func(item *Node) string { return string(item.JSON()) })
	}
	later = make([]Pair, 0, len(indexes))
	next := 0
	for i, index := range indexes {
		if index >= next {
			later = append(later, Pair{Before: untouched + index, After: untouched + i})
			next = index + 1
		}
	}
	return untouched, later
}

// Unpaired stands for the index of an item that the other list lacks.
const Unpaired = -1

// pairBy returns, for each item of after, the index of an item of before that has the same
// key, or Unpaired. Of several such items, as YAML's aliases make, it prefers to keep the order.
func pairBy[K comparable](before, after []*Node, key func(*Node) K) []int {
	indexes := make([]int, len(after))

	// Most edits change items in place or add some at the end, and that needs no map.
	next := 0
	for next < min(len(before), len(after)) && key(before[next]) == key(after[next]) {
		indexes[next] = next
		next++
	}
	if next == len(after) {
		return indexes
	}

	indexesByKey := make(map[K][]int, len(before))
	for index, item := range before {
		k := key(item)
		indexesByKey[k] = append(indexesByKey[k], index)
	}
	for i := next; i < len(after); i++ {
		candidates := indexesByKey[key(after[i])]
		first, _ := slices.BinarySearch(candidates, next)
		switch {
		case len(candidates) == 0:
			indexes[i] = Unpaired
		case first == len(candidates):
			indexes[i] = candidates[first-1] // The item has moved.
		default:
			indexes[i] = candidates[first]
			next = indexes[i] + 1
		}
	}
	return indexes
}
