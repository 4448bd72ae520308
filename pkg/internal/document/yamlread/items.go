package yamlread

import (
	"bytes"
	"unicode/utf8"
)

// Span is a part of a text, from the offset Start up to End.
type Span struct{ Start, End int }

// findItems returns where the entries of a document's top-level items are, without
// parsing them. It returns nil if there are none, or if they are typed in a way that it does not know.
func findItems(source Source) []Span {
	if source.isJSON {
		return findJSONItems(source.Text)
	}
	// Bytes that are not UTF-8 are judged by the whole document, as parseYAML shows. And the
	// rarer line breaks are unknown to the editor, so no page may start after one.
	if !utf8.Valid(source.Text) || bytes.ContainsAny(source.Text, "\u0085\u2028\u2029") {
		return nil
	}
	return findBlockItems(source.Text)
}

// findJSONItems takes valid JSON, on which the decoder cannot fail.
func findJSONItems(text []byte) []Span {
	decoder := newJSONDecoder(text)
	if opener, _ := decoder.ReadToken(); opener.Kind() != '{' {
		return nil
	}
	for decoder.PeekKind() == '"' {
		key, _ := decoder.ReadToken()
		if key.String() == ItemsKey && decoder.PeekKind() == '[' {
			break
		}
		_ = decoder.SkipValue()
	}
	if opener, _ := decoder.ReadToken(); opener.Kind() != '[' {
		return nil
	}
	var items []Span
	for decoder.PeekKind() != ']' {
		item, _ := decoder.ReadValue()
		end := int(decoder.InputOffset())
		items = append(items, Span{Start: end - len(item), End: end})
	}
	return items
}

// findBlockItems goes by indentation alone, so a line inside a quoted string can mislead
// it. An item runs from the line of its dash to that of the next dash or top-level key.
func findBlockItems(text []byte) []Span {
	var items []Span
	var isBelowKey bool
	var dashColumn int
	for offset, line := range lines(text) {
		if !isBelowKey {
			rest, isKey := bytes.CutPrefix(line, []byte(ItemsKey+":"))
			isBelowKey = isKey && isBlank(rest)
			continue
		}
		if isBlank(line) {
			continue
		}
		content := bytes.TrimLeft(line, " ")
		column := len(line) - len(content)
		switch {
		case items == nil && !startsWithDash(content):
			return nil
		case items == nil:
			dashColumn = column
			items = []Span{{Start: offset, End: len(text)}}
		case column == dashColumn && startsWithDash(content):
			items[len(items)-1].End = offset
			items = append(items, Span{Start: offset, End: len(text)})
		case column == 0:
			items[len(items)-1].End = offset
			return items
		}
	}
	return items
}

// startsWithDash reports whether a line, without its indentation, starts an item of a block list.
func startsWithDash(content []byte) bool {
	return content[0] == '-' && (len(content) == 1 || content[1] == ' ' || content[1] == '\t')
}
