package jsontree

import "math"

// Size returns the length of the value's text, not counting escapes in edited keys. It reads only what was edited.
func (n *Node) Size() int { return n.SizeUpTo(math.MaxInt) }

// SizeUpTo returns Size, or limit if that is less. It stops reading at the limit.
func (n *Node) SizeUpTo(limit int) int { return limit - max(n.roomAfter(limit), 0) }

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
