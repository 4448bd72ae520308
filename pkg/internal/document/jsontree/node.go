// Package jsontree holds JSON as an immutable tree that is parsed only where
// it is read. An edit returns a new tree that shares everything it did not
// touch, so undoing is keeping the old root, and comparing skips what is shared.
package jsontree

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Kind is the type of a JSON value.
type Kind uint8

// The kinds of JSON value.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// String names the kind as a message to a YAML author would.
func (k Kind) String() string {
	return [...]string{"null", "a boolean", "a number", "a string", "a list", "a map"}[k]
}

// Node is a JSON value. A nil Node is an absent value, and reads as null.
//
// A parsed tree expands as it is read, and an edited map or list lends its spare
// room to the next edit, so a tree belongs to one goroutine. One made only with
// the New functions may be shared.
type Node struct {
	kind Kind
	// folded marks a map or list whose text has not been split yet.
	folded bool
	depth  uint8
	// raw is the text of a scalar, or of a map or list that is as it was parsed.
	raw     []byte
	members []Member
	items   []*Node
	// index gives the positions of the first len(index) members of a large map.
	index map[string]int
	// origin is the node that this one is an edited copy of.
	origin *Node
}

// Member is one entry of a map.
type Member struct {
	Key   string
	Value *Node
}

// NewNull returns an explicit null.
func NewNull() *Node { return &Node{raw: []byte("null")} }

// NewBool returns a boolean.
func NewBool(value bool) *Node { return &Node{kind: Bool, raw: strconv.AppendBool(nil, value)} }

// NewInt returns an integer.
func NewInt(value int64) *Node { return &Node{kind: Number, raw: strconv.AppendInt(nil, value, 10)} }

// NewString returns a string.
func NewString(value string) *Node { return &Node{kind: String, raw: appendQuoted(nil, value)} }

// NewArray returns a list, and keeps the slice.
func NewArray(items ...*Node) *Node { return &Node{kind: Array, items: slices.Clip(items)} }

// NewObject returns a map, and keeps the slice. The keys must be distinct.
func NewObject(members ...Member) *Node {
	n := &Node{kind: Object, members: slices.Clip(members)}
	n.reindex()
	return n
}

// Kind returns the type of the value.
func (n *Node) Kind() Kind {
	if n == nil {
		return Null
	}
	return n.kind
}

// IsNull reports whether the value is absent or null.
func (n *Node) IsNull() bool { return n.Kind() == Null }

// IsScalar reports whether the value is a boolean, a number or a string.
func (n *Node) IsScalar() bool { return !n.IsNull() && !n.IsCollection() }

// IsCollection reports whether the value is a map or a list.
func (n *Node) IsCollection() bool { return n.Kind() == Object || n.Kind() == Array }

// IsInteger reports whether the value is a number with no fraction or exponent.
func (n *Node) IsInteger() bool { return n.Kind() == Number && !bytes.ContainsAny(n.raw, ".eE") }

// Text returns a string's contents, the JSON text of a number or boolean, and
// "" for anything else.
func (n *Node) Text() string {
	switch {
	case !n.IsScalar():
		return ""
	case n.kind == String:
		return unquote(n.raw)
	default:
		return string(n.raw)
	}
}

// Members returns a map's entries in order. The caller must not change them.
func (n *Node) Members() []Member {
	if n.Kind() != Object {
		return nil
	}
	n.unfold()
	return slices.Clip(n.members)
}

// Items returns a list's items. The caller must not change them.
func (n *Node) Items() []*Node {
	if n.Kind() != Array {
		return nil
	}
	n.unfold()
	return slices.Clip(n.items)
}

// Strings returns the Text of each entry of a map, such as labels.
func (n *Node) Strings() map[string]string {
	texts := make(map[string]string, len(n.Members()))
	for _, m := range n.Members() {
		texts[m.Key] = m.Value.Text()
	}
	return texts
}

// Get follows keys through maps, and returns nil if one is missing.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		i := n.find(key)
		if i < 0 {
			return nil
		}
		n = n.members[i].Value
	}
	return n
}

// Child returns the member or the item that one token of a Pointer names, or nil.
func (n *Node) Child(token string) *Node {
	if n.Kind() != Array {
		return n.Get(token)
	}
	index, err := strconv.Atoi(token)
	if err != nil || index < 0 || index >= len(n.Items()) {
		return nil
	}
	return n.Items()[index]
}

// scanLimit is how many members are cheaper to scan than to index.
const scanLimit = 32

func (n *Node) find(key string) int {
	members := n.Members()
	if len(members) == 0 {
		return -1
	}
	if i, ok := n.index[key]; ok {
		return i
	}
	for i := len(n.index); i < len(members); i++ {
		if members[i].Key == key {
			return i
		}
	}
	return -1
}

func (n *Node) reindex() {
	if len(n.members)-len(n.index) <= scanLimit {
		return
	}
	n.index = make(map[string]int, len(n.members))
	for i, m := range n.members {
		n.index[m.Key] = i
	}
}

// JSON returns the value's text. What was not edited keeps its bytes.
func (n *Node) JSON() []byte {
	return n.appendJSON(make([]byte, 0, n.Size()))
}

// Source returns the text that the value was parsed from, without copying it. It is nil for an edited map or list.
func (n *Node) Source() []byte { return n.raw }

func (n *Node) appendJSON(out []byte) []byte {
	switch {
	case n == nil:
		return append(out, "null"...)
	case n.raw != nil:
		return append(out, n.raw...)
	case n.kind == Array:
		out = append(out, '[')
		for i, item := range n.items {
			if i > 0 {
				out = append(out, ',')
			}
			out = item.appendJSON(out)
		}
		return append(out, ']')
	default:
		out = append(out, '{')
		for i, m := range n.members {
			if i > 0 {
				out = append(out, ',')
			}
			out = m.Value.appendJSON(append(appendQuoted(out, m.Key), ':'))
		}
		return append(out, '}')
	}
}

func appendQuoted(out []byte, text string) []byte {
	// The only error is invalid UTF-8, which is written as U+FFFD.
	out, _ = jsontext.AppendQuote(out, text)
	return out
}

func unquote(quoted []byte) string {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return string(quoted[1 : len(quoted)-1])
	}
	// Every string in a tree was validated on its way in.
	text, _ := jsontext.AppendUnquote(nil, quoted)
	return string(text)
}
