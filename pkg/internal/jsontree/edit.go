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
			edited = n.copyMap(len(changes))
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

func (n *Node) copyMap(room int) *Node {
	members := n.Members()
	copied := &Node{kind: Object, members: append(make([]Member, 0, len(members)+room), members...)}
	if n.Kind() == Object {
		copied.origin, copied.index = n.lineage(), n.index
	}
	return copied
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
