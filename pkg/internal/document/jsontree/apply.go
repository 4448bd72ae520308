package jsontree

import (
	"fmt"
	"slices"
	"strconv"
)

// End is the token of a Pointer for the place after a list's last item.
const End = "-"

// Apply returns n with the edits made, in order, as RFC 6902 makes them. What it edits
// remembers its origin, so Diff and Origins can tell which list item became which.
func Apply(n *Node, edits ...Edit) (*Node, error) {
	for len(edits) > 0 {
		whole := slices.IndexFunc(edits, func(edit Edit) bool { return len(edit.Path) == 0 })
		if whole < 0 {
			return applyBelow(n, edits, 0)
		}
		// The earlier edits make no difference to the result, but they must apply.
		if _, err := Apply(n, edits[:whole]...); err != nil {
			return nil, err
		}
		n = edits[whole].Value
		edits = edits[whole+1:]
	}
	return n, nil
}

// applyBelow makes edits whose paths all lead through parent, which is depth tokens down.
func applyBelow(parent *Node, edits []Edit, depth int) (*Node, error) {
	switch parent.Kind() {
	case Object:
		return applyToMembers(parent, edits, depth)
	case Array:
		return applyToItems(parent, edits, depth)
	default:
		return nil, noSuchPlace(edits[0])
	}
}

// batch is the next edits to one child of a map or a list: a single edit of the child
// itself, or all the edits in a row that go further down. Making those together copies
// the child once, however many there are.
type batch struct {
	token  string
	edits  []Edit
	deeper bool
}

func nextBatch(edits []Edit, depth int) batch {
	token := edits[0].Path[depth]
	count := 0
	for count < len(edits) && len(edits[count].Path) > depth+1 && edits[count].Path[depth] == token {
		count++
	}
	if count == 0 {
		return batch{token: token, edits: edits[:1]}
	}
	return batch{token: token, edits: edits[:count], deeper: true}
}

func (b batch) adds() bool { return !b.deeper && b.edits[0].Op == Add }

// applyTo returns what the batch makes of a child, which is nil if it is absent or removed.
func (b batch) applyTo(child *Node, depth int) (*Node, error) {
	switch {
	case b.deeper:
		return applyBelow(child, b.edits, depth+1)
	case child == nil && !b.adds():
		return nil, noSuchPlace(b.edits[0])
	case b.edits[0].Op == Remove:
		return nil, nil
	default:
		return b.edits[0].Value, nil
	}
}

func applyToMembers(object *Node, edits []Edit, depth int) (*Node, error) {
	var changes []Member
	position := map[string]int{}
	for len(edits) > 0 {
		b := nextBatch(edits, depth)
		edits = edits[len(b.edits):]
		if _, seen := position[b.token]; !seen {
			position[b.token] = len(changes)
			changes = append(changes, Member{Key: b.token, Value: object.Get(b.token)})
		}
		member := &changes[position[b.token]]
		value, err := b.applyTo(member.Value, depth)
		if err != nil {
			return nil, err
		}
		member.Value = value
	}
	return object.With(changes...), nil
}

func applyToItems(list *Node, edits []Edit, depth int) (*Node, error) {
	items := slices.Clone(list.Items())
	for len(edits) > 0 {
		b := nextBatch(edits, depth)
		edits = edits[len(b.edits):]
		index, valid := b.index(len(items))
		if !valid {
			return nil, noSuchPlace(b.edits[0])
		}
		if b.adds() {
			items = slices.Insert(items, index, b.edits[0].Value)
			continue
		}
		item, err := b.applyTo(items[index], depth)
		if err != nil {
			return nil, err
		}
		if item == nil {
			items = slices.Delete(items, index, index+1)
		} else {
			items[index] = item
		}
	}
	return list.WithItems(items), nil
}

// index returns the batch's place in a list of some length. Only an add can be at the end.
func (b batch) index(length int) (index int, valid bool) {
	if b.token == End {
		return length, b.adds()
	}
	index, err := strconv.Atoi(b.token)
	if err != nil || index < 0 {
		return 0, false
	}
	return index, index < length || index == length && b.adds()
}

func noSuchPlace(edit Edit) error {
	return fmt.Errorf("cannot %s %s: the document has no such place", edit.Op, edit.Path)
}
