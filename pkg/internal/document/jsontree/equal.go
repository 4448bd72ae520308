package jsontree

import (
	"bytes"
	"slices"
)

// Equal reports whether two values are the same JSON, whatever the order of
// keys and the escapes in strings. Numbers compare as text, so that no digit is
// lost, and an absent value differs from null.
func Equal(a, b *Node) bool {
	switch {
	case a == b:
		return true
	case a == nil || b == nil || a.kind != b.kind:
		return false
	case a.raw != nil && bytes.Equal(a.raw, b.raw):
		return true
	case a.kind == Array:
		return slices.EqualFunc(a.Items(), b.Items(), Equal)
	case a.kind == Object:
		return equalMembers(a, b)
	default:
		return a.Text() == b.Text()
	}
}

func equalMembers(a, b *Node) bool {
	if len(a.Members()) != len(b.Members()) {
		return false
	}
	for i, m := range a.members {
		if !Equal(m.Value, b.getNear(m.Key, i)) {
			return false
		}
	}
	return true
}

// getNear is Get with a guess at the position, which is right for most keys of
// an edited copy.
func (n *Node) getNear(key string, i int) *Node {
	if members := n.Members(); i < len(members) && members[i].Key == key {
		return members[i].Value
	}
	return n.Get(key)
}
