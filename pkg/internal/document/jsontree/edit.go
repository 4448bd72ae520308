package jsontree

import "slices"

// With returns the map with each change made: a key is replaced in place or
// added last, and a nil value removes it. The keys of changes must be distinct.
// A null n counts as an empty map. If nothing changes, the result is n.
func (n *Node) With(changes ...Member) *Node {
	var edited *Node
	removed := false
	for _, change := range changes {
		i := n.find(change.Key)
		if i < 0 && change.Value == nil || i >= 0 && n.members[i].Value == change.Value {
			continue
		}
		if edited == nil {
			edited = n.copyMap(changes)
		}
		if i < 0 {
			edited.members = append(edited.members, change)
			continue
		}
		edited.members[i] = change
		removed = removed || change.Value == nil
	}
	if edited == nil {
		return n
	}
	if removed {
		edited.members = slices.DeleteFunc(edited.members, func(m Member) bool { return m.Value == nil })
		edited.index = nil
	}
	edited.reindex()
	return edited
}

// copyMap returns a copy of n to make the changes in.
func (n *Node) copyMap(changes []Member) *Node {
	if n.Kind() != Object {
		return &Node{kind: Object, members: make([]Member, 0, len(changes))}
	}
	copied := &Node{kind: Object, members: n.members, origin: n.lineage(), index: n.index}
	if !n.canExtend(changes) {
		copied.members = append(make([]Member, 0, len(n.members)+len(n.members)/8+len(changes)), n.members...)
	}
	return copied
}

// canExtend reports whether a copy can share n's members, because the changes
// only add keys and no other copy has taken the room after them. It keeps the
// work linear when many rules each add a key to one large map.
func (n *Node) canExtend(changes []Member) bool {
	room := n.members[len(n.members):cap(n.members)]
	return len(n.members) > scanLimit && len(room) > 0 && room[0].Value == nil &&
		!slices.ContainsFunc(changes, func(change Member) bool { return n.find(change.Key) >= 0 })
}

// sharedMembers returns how many leading members two maps have in one array.
func sharedMembers(a, b *Node) int {
	x, y := a.Members(), b.Members()
	if len(x) == 0 || len(y) == 0 || &x[0] != &y[0] {
		return 0
	}
	return min(len(x), len(y))
}

// sharedItems returns how many leading items of two lists are the very same nodes.
func sharedItems(a, b []*Node) int {
	shorter := min(len(a), len(b))
	if shorter == 0 || &a[0] == &b[0] {
		return shorter
	}
	shared := 0
	for shared < shorter && a[shared] == b[shared] {
		shared++
	}
	return shared
}

// WithItems returns the list with other items, and keeps the slice. Unlike a
// new list, it is diffed against n item by item. If nothing changes, the result is n.
func (n *Node) WithItems(items []*Node) *Node {
	if slices.Equal(n.Items(), items) {
		return n
	}
	edited := NewArray(items...)
	if n.Kind() == Array {
		edited.origin = n.lineage()
	}
	return edited
}

// Append is WithItems for a list that gains items at its end. The result shares n's array if no other
// copy has taken the room after them. That keeps the work linear when many rules each add to one list.
func (n *Node) Append(added ...*Node) *Node {
	if len(added) == 0 {
		return n
	}
	if n.Kind() != Array {
		return NewArray(added...)
	}
	items := n.Items()
	if room := n.items[len(items):cap(n.items)]; len(room) > 0 && room[0] == nil {
		items = n.items
	}
	return &Node{kind: Array, items: append(items, added...), origin: n.lineage()}
}

// Put returns n with value at the end of keys, creating the maps on the way.
// A nil value removes the last key.
func (n *Node) Put(keys []string, value *Node) *Node {
	if len(keys) == 0 {
		return value
	}
	return n.With(Member{keys[0], n.Get(keys[0]).Put(keys[1:], value)})
}

// lineage is the same for a node and all its edited copies.
func (n *Node) lineage() *Node {
	if n != nil && n.origin != nil {
		return n.origin
	}
	return n
}
