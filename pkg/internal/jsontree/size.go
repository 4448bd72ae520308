package jsontree

// LargerThan reports whether the value's text has more than so many bytes, not counting
// escapes in edited keys. It reads only what was edited, and stops once it knows.
func (n *Node) LargerThan(size int) bool { return n.roomAfter(size) < 0 }

// roomAfter returns what is left of some room once the value is written, or any negative number.
func (n *Node) roomAfter(room int) int {
	switch {
	case n == nil:
		return room - len("null")
	case n.raw != nil:
		return room - len(n.raw)
	}
	commas := max(len(n.items)+len(n.members)-1, 0)
	room -= len("[]") + commas
	for i := 0; i < len(n.items) && room >= 0; i++ {
		room = n.items[i].roomAfter(room)
	}
	for i := 0; i < len(n.members) && room >= 0; i++ {
		room = n.members[i].Value.roomAfter(room - len(`"":`) - len(n.members[i].Key))
	}
	return room
}
