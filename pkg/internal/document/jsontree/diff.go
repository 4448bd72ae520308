package jsontree

import (
	"bytes"
	"slices"
	"strconv"
)

// maxShifts is how many items may be added to and removed from one list, one by
// one. Appliers copy the whole list for each, which is quadratic.
const maxShifts = 256

// Diff returns the edits that turn before into after, to be applied in order.
// A map that is in both is never rewritten whole, nor, up to maxShifts, is a list
// made with WithItems. What is new is one Add at its first missing level.
func Diff(before, after *Node) []Edit {
	d := newDiffer()
	d.value(before, after)
	return d.edits
}

// ChangedKeys returns the keys of a map that an edit has added or changed, and then those
// that it has removed. It compares pointers, and so never parses what the edit left alone.
func ChangedKeys(before, after *Node) []string {
	var keys []string
	for i, m := range after.Members() {
		if before.getNear(m.Key, i) != m.Value {
			keys = append(keys, m.Key)
		}
	}
	for i, m := range before.Members() {
		if after.getNear(m.Key, i) == nil {
			keys = append(keys, m.Key)
		}
	}
	return keys
}

type differ struct {
	// wholeLists allows what DiffWithWholeLists does. hasWholeList says that an edited list has been replaced, for any reason.
	wholeLists, hasWholeList bool

	path  Pointer
	edits []Edit
}

func newDiffer() *differ { return &differ{path: make(Pointer, 0, 16)} }

func (d *differ) emit(op Op, value *Node) {
	d.edits = append(d.edits, Edit{Op: op, Path: slices.Clone(d.path), Value: value})
}

func (d *differ) below(token string, before, after *Node) {
	d.path = append(d.path, token)
	d.value(before, after)
	d.path = d.path[:len(d.path)-1]
}

func (d *differ) value(before, after *Node) {
	switch {
	case before == after:
		// This is most of any object, since an edit shares what it leaves alone.
	case after == nil:
		d.edits = append(d.edits, Edit{Op: Remove, Path: slices.Clone(d.path), Removed: before})
	case before == nil:
		d.emit(Add, after)
	case before.raw != nil && bytes.Equal(before.raw, after.raw):
		// The same text need not be parsed.
	case before.kind == Object && after.kind == Object:
		d.members(before, after)
	case before.kind == Array && after.kind == Array && before.lineage() == after.lineage():
		first := len(d.edits)
		shifts := d.items(before, after)
		sendWhole := shifts > maxShifts || d.wholeLists && isCheaperWhole(before, after, len(d.edits)-first)
		if sendWhole && len(d.path) > 0 {
			d.edits = d.edits[:first]
			d.emit(Replace, after)
			d.hasWholeList = true
		}
	case !Equal(before, after):
		d.emit(Replace, after)
	}
}

func (d *differ) members(before, after *Node) {
	shared := sharedMembers(before, after)
	for i, m := range before.Members()[shared:] {
		if after.getNear(m.Key, shared+i) == nil {
			d.below(m.Key, m.Value, nil)
		}
	}
	for i, m := range after.Members()[shared:] {
		old := before.getNear(m.Key, shared+i)
		if old.IsNull() && !m.Value.IsNull() {
			old = nil // Appliers differ on replacing a null; all of them can add over it.
		}
		if old != m.Value {
			d.below(m.Key, old, m.Value)
		}
	}
}

// items compares each item that survives with what it was, and rewrites the runs of
// items between those. It returns how many items it added or removed.
func (d *differ) items(beforeList, afterList *Node) (shifts int) {
	before, after := beforeList.Items(), afterList.Items()
	if slices.EqualFunc(before, after, Equal) {
		return 0
	}
	untouched, survivors := SurvivorsOfEdit(beforeList, afterList)
	done := Pair{untouched, untouched} // before[:done.Before] has become after[:done.After].
	for _, survivor := range survivors {
		shifts += d.run(done.After, before[done.Before:survivor.Before], after[done.After:survivor.After])
		d.below(strconv.Itoa(survivor.After), before[survivor.Before], after[survivor.After])
		done = Pair{survivor.Before + 1, survivor.After + 1}
	}
	return shifts + d.run(done.After, before[done.Before:], after[done.After:])
}

// run turns the items gone, which start at index at, into the items added.
func (d *differ) run(at int, gone, added []*Node) (shifts int) {
	for i, item := range added {
		d.path = append(d.path, strconv.Itoa(at+i))
		if i >= len(gone) {
			d.emit(Add, item)
		} else if !Equal(gone[i], item) {
			d.emit(Replace, item)
		}
		d.path = d.path[:len(d.path)-1]
	}
	for i := len(gone) - 1; i >= len(added); i-- {
		d.below(strconv.Itoa(at+i), gone[i], nil)
	}
	return max(len(gone)-len(added), len(added)-len(gone))
}
