package yamledit

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
)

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
		key := inlineInBlock(entry.Key, 0)
		switch {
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
		return " " + inlineInBlock(value.Text(), p.quotes) + "\n"
	case len(entries) == 0:
		return " " + s.flow(value, p) + "\n"
	case isItem:
		below.column += s.itemIndent
		// The first entry goes on the dash's line, so it loses the indent that the dash takes up.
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
	opener := "["
	closer := "]"
	switch {
	case value.Kind() == jsontree.Object:
		opener = "{"
		closer = "}"
		p.quotes = 0
	case value.Kind() == jsontree.String && !s.json:
		return inlineInFlow(value.Text(), p.quotes)
	case value.Kind() != jsontree.Array:
		return string(yamlread.Respell(value.JSON()))
	}
	entries := entriesOf(value)
	separator := s.space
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
		texts[i] = s.flow(entry.Value, p)
		if !entry.isItem {
			texts[i] = s.flow(jsontree.NewString(entry.Key), pen{}) + ":" + s.space + texts[i]
		}
	}
	return strings.Join(texts, ","+separator)
}
