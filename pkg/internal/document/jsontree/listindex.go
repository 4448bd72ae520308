package jsontree

// ListIndexes keeps what has been worked out about the items of lists, such as where each name is.
// A list that only adds items at the end of an earlier version takes over that version's index. This
// keeps the work linear when many rules each add an item to one list. The zero value is ready for use.
type ListIndexes[Index any] struct {
	// latest has the version of each list that was last asked for, by its lineage.
	latest map[*Node]*indexedList[Index]
}

type indexedList[Index any] struct {
	items []*Node
	index Index
}

// For returns a list's index, which starts as the zero value, and the items that the caller must now add to it.
// An index that is kept may later come to have further items, which are those of a longer version of the list.
func (x *ListIndexes[Index]) For(list *Node) (index *Index, missing []*Node) {
	items := list.Items()
	indexed := x.latest[list.lineage()]
	if indexed == nil || sharedItems(indexed.items, items) < len(indexed.items) {
		indexed = &indexedList[Index]{}
		if x.latest == nil {
			x.latest = map[*Node]*indexedList[Index]{}
		}
		x.latest[list.lineage()] = indexed
	}
	missing = items[len(indexed.items):]
	indexed.items = items
	return &indexed.index, missing
}
