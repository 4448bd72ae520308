package jsontree

// wholeListEdits is the fewest operations that one replace of their list stands in for. With
// fewer, the API server gains too little to be worth a patch that no longer shows what changed.
const wholeListEdits = 10

// DiffWithWholeLists is Diff, except that it replaces a list whole where the API
// server applies that sooner. It reports whether any edited list is replaced whole.
func DiffWithWholeLists(before, after *Node) (edits []Edit, hasWholeList bool) {
	d := newDiffer()
	d.wholeLists = true
	d.value(before, after)
	return d.edits, d.hasWholeList
}

// isCheaperWhole weighs two costs. The API server's applier decodes each item that an operation goes
// into, and encodes it again. It only copies the items of a new list, but those have to be sent, the
// unchanged ones too. With large items, the two are even if half of the list's text is in items
// that change, and small items favour the whole list. The engine's BenchmarkWholeList measures both.
func isCheaperWhole(before, after *Node, edits int) bool {
	if edits < wholeListEdits {
		return false
	}
	unchanged := 0
	for _, survivor := range Survivors(before, after) {
		if item := after.Items()[survivor.After]; Equal(item, before.Items()[survivor.Before]) {
			unchanged += item.Size()
		}
	}
	return unchanged <= after.Size()/2
}
