package jsontree

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// Op is a JSON Patch operation. These three are the ones that every applier
// treats alike.
type Op string

// The operations that Diff uses.
const (
	Add     Op = "add"
	Replace Op = "replace"
	Remove  Op = "remove"
)

// Edit is one operation of a JSON Patch.
type Edit struct {
	Op    Op
	Path  Pointer
	Value *Node
	// Removed is what a Remove from Diff takes away.
	Removed *Node
}

// Pointer is a JSON Pointer as unescaped tokens.
type Pointer []string

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// String returns the pointer as RFC 6901 writes it.
func (p Pointer) String() string {
	text := make([]byte, 0, 128)
	for _, token := range p {
		text = append(append(text, '/'), pointerEscaper.Replace(token)...)
	}
	return string(text)
}

// maxShifts is how many items may be added to and removed from one list, one by
// one. Appliers copy the whole list for each, which is quadratic.
const maxShifts = 256

// Diff returns the edits that turn before into after, to be applied in order.
// A map that is in both is never rewritten whole, nor, up to maxShifts, is a list
// made with WithItems. What is new is one Add at its first missing level.
func Diff(before, after *Node) []Edit {
	d := differ{path: make(Pointer, 0, 16)}
	d.value(before, after)
	return d.edits
}

// EncodePatch returns the edits as a JSON Patch.
func EncodePatch(edits []Edit) []byte {
	out := append(make([]byte, 0, 128*len(edits)+2), '[')
	for i, edit := range edits {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendQuoted(append(out, `{"op":`...), string(edit.Op))
		out = appendQuoted(append(out, `,"path":`...), edit.Path.String())
		if edit.Op != Remove {
			out = edit.Value.appendJSON(append(out, `,"value":`...))
		}
		out = append(out, '}')
	}
	return append(out, ']')
}

type differ struct {
	path  Pointer
	edits []Edit
}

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
	case after == nil:
		d.edits = append(d.edits, Edit{Op: Remove, Path: slices.Clone(d.path), Removed: before})
	case before == nil:
		d.emit(Add, after)
	case before.raw != nil && bytes.Equal(before.raw, after.raw):
	case before.kind == Object && after.kind == Object:
		d.members(before, after)
	case before.kind == Array && after.kind == Array && before.lineage() == after.lineage():
		first := len(d.edits)
		if d.items(before.Items(), after.Items()) > maxShifts && len(d.path) > 0 {
			d.edits = d.edits[:first]
			d.emit(Replace, after)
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

// items anchors on the items that survive from before, and diffs the runs
// between. It returns how many items it added or removed.
func (d *differ) items(before, after []*Node) (shifts int) {
	if slices.EqualFunc(before, after, Equal) {
		return 0
	}
	position := make(map[*Node]int, len(before))
	for i, item := range before {
		position[item.lineage()] = i
	}
	i, j := 0, 0 // before[:i] has become after[:j].
	for next, item := range after {
		if old, survives := position[item.lineage()]; survives && old >= i {
			shifts += d.run(j, before[i:old], after[j:next])
			d.below(strconv.Itoa(next), before[old], item)
			i, j = old+1, next+1
		}
	}
	return shifts + d.run(j, before[i:], after[j:])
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
