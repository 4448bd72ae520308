package yamledit

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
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
	if root.isFlow() && len(root.children) > 0 {
		if first := root.children[0]; first.key != nil && first.key.Style == yaml.DoubleQuotedStyle {
			indent, _ := s.indentBefore(first.slot)
			outer, _ := s.indentBefore(root.end - 1)
			json := style{json: true, jsonIndent: strings.TrimPrefix(indent, outer)}
			if first.start > first.lead {
				json.space = " "
			}
			return json
		}
	}
	found := style{listIndent: -1, space: " "}
	s.findIndents(root, &found)
	found.mapIndent, found.listIndent, found.itemIndent = cmp.Or(found.mapIndent, 2), max(found.listIndent, 0), cmp.Or(found.itemIndent, 2)
	return found
}

func (s source) findIndents(n *node, found *style) {
	for _, child := range n.children {
		if !child.isBlockCollection() {
			continue
		}
		first := child.children[0].slot
		switch indent := max(s.column(first)-s.column(child.slot), 0); {
		case child.key == nil && !s.startsLine(first):
			found.itemIndent = cmp.Or(found.itemIndent, max(indent, 2))
		case child.key != nil && child.Kind == yaml.MappingNode:
			found.mapIndent = cmp.Or(found.mapIndent, indent)
		case child.key != nil && found.listIndent < 0:
			found.listIndent = indent
		}
		s.findIndents(child, found)
	}
}

// pen is what writing a value needs to know about its place.
type pen struct {
	// quotes is the style to give a string, if it suits.
	quotes yaml.Style
	// In a block: the column of the key or dash, and whether a block scalar is safe.
	column  int
	literal bool
	// Between brackets: whether JSON takes several lines, and how the first is indented.
	multiline bool
	indent    string
}

func (s style) topPen() pen { return pen{multiline: s.jsonIndent != ""} }

// entries writes whole lines of a block map or list.
func (s style) entries(entries []entry, p pen) string {
	var text strings.Builder
	indent := strings.Repeat(" ", p.column)
	for _, entry := range entries {
		text.WriteString(indent)
		switch key := inline(entry.Key, 0, false); {
		case entry.isItem:
			text.WriteString("-")
		case len(key) > maxSimpleKey:
			text.WriteString("? " + key + "\n" + indent + ":")
		default:
			text.WriteString(key + ":")
		}
		text.WriteString(s.block(entry.Value, entry.isItem, p))
	}
	return text.String()
}

// block writes what follows a colon or dash, to the end of the value's last line.
func (s style) block(value *jsontree.Node, isItem bool, p pen) string {
	entries := entriesOf(value)
	below := pen{column: p.column, literal: p.literal}
	switch {
	case value.Kind() == jsontree.String && p.literal && fitsLiteral(value.Text(), p.quotes):
		return " " + literal(value.Text(), p.column+s.mapIndent)
	case value.Kind() == jsontree.String:
		return " " + inline(value.Text(), p.quotes, false) + "\n"
	case len(entries) == 0:
		return " " + s.flow(value, p) + "\n"
	case isItem:
		below.column += s.itemIndent
		return s.entries(entries, below)[p.column+len("-"):]
	case value.Kind() == jsontree.Array:
		below.column += s.listIndent
	default:
		below.column += s.mapIndent
	}
	return "\n" + s.entries(entries, below)
}

// flow writes a value as it goes between brackets.
func (s style) flow(value *jsontree.Node, p pen) string {
	opener, closer := "[", "]"
	switch {
	case value.Kind() == jsontree.Object:
		opener, closer, p.quotes = "{", "}", 0
	case value.Kind() == jsontree.String && !s.json:
		return inline(value.Text(), p.quotes, true)
	case value.Kind() != jsontree.Array:
		return string(yamlread.Respell(value.JSON()))
	}
	entries, separator := entriesOf(value), s.space
	if s.json && p.multiline && len(entries) > 0 {
		closer = "\n" + p.indent + closer
		p.indent += s.jsonIndent
		separator = "\n" + p.indent
		opener += separator
	}
	return opener + s.flowEntries(entries, separator, p) + closer
}

// flowEntries writes entries with a comma and the separator between them.
func (s style) flowEntries(entries []entry, separator string, p pen) string {
	texts := make([]string, len(entries))
	for i, entry := range entries {
		if texts[i] = s.flow(entry.Value, p); !entry.isItem {
			texts[i] = s.flow(jsontree.NewString(entry.Key), pen{}) + ":" + s.space + texts[i]
		}
	}
	return strings.Join(texts, ","+separator)
}
