package yamledit

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// style is a document's way of writing, which new text follows.
type style struct {
	// mapIndent and listIndent are how far a map's keys and a list's dashes stand
	// in from their own key, and itemIndent how far an item does from its dash.
	mapIndent, listIndent, itemIndent int
	// json is set if new text must be JSON, which indents by jsonIndent.
	json       bool
	jsonIndent string
	// space follows a colon or comma between brackets.
	space string
}

// styleOf takes each habit from its first example, or else from kubectl's output.
func (s source) styleOf(root *node) style {
	if root.isJSONObject() {
		return s.jsonStyleOf(root)
	}
	found := style{listIndent: listIndentUnknown, space: " "}
	s.findIndents(root, &found)
	found.mapIndent = cmp.Or(found.mapIndent, 2)
	found.itemIndent = cmp.Or(found.itemIndent, 2)
	if found.listIndent == listIndentUnknown {
		found.listIndent = 0
	}
	return found
}

// listIndentUnknown marks a listIndent that has no example yet. The other indents use 0
// for that, but a list's dashes may well stand in the same column as its key.
const listIndentUnknown = -1

// isJSONObject reports whether n starts as JSON does: with a brace and a key in double quotes.
func (n *node) isJSONObject() bool {
	if !n.isFlow() || len(n.children) == 0 {
		return false
	}
	key := n.children[0].key
	return key != nil && key.Style == yaml.DoubleQuotedStyle
}

func (s source) jsonStyleOf(root *node) style {
	first := root.children[0]
	indent, _ := s.indentBefore(first.slot)
	outer, _ := s.indentBefore(root.end - 1)
	json := style{json: true, jsonIndent: strings.TrimPrefix(indent, outer)}
	if first.start > first.lead {
		json.space = " "
	}
	return json
}
func (s source) findIndents(n *node, found *style) {
	for _, child := range n.children {
		if !child.isBlockCollection() {
			continue
		}
		first := child.children[0].slot
		indent := max(s.column(first)-s.column(child.slot), 0)
		switch {
		case child.key == nil && !s.startsLine(first):
			found.itemIndent = cmp.Or(found.itemIndent, max(indent, 2))
		case child.key != nil && child.Kind == yaml.MappingNode:
			found.mapIndent = cmp.Or(found.mapIndent, indent)
		case child.key != nil && found.listIndent == listIndentUnknown:
			found.listIndent = indent
		}
		s.findIndents(child, found)
	}
}
