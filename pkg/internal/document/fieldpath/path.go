// Package fieldpath is the path syntax of the rule language:
//
//	path     = "." | [ "." ] ( name | bracket ) { "." name | bracket }
//	bracket  = "[" ( quoted | "*" | "=" value | test { "," test } ) "]"
//	test     = name { "." name } "=" value
//	value    = quoted | text without "," and "]"
//
// A name is letters, digits, "_", "-" and "$". Quotes are double, with JSON's
// escapes, or single, with none. List items are chosen by content, never by index.
package fieldpath

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// Path leads from a value to others below it. The empty Path is the value itself.
type Path []Segment

// Segment is a map key or, if Key is empty, the list items that pass every test.
type Segment struct {
	Key   string
	Tests []Test
	// Nth counts the earlier items that pass the same tests. It lets a path that
	// was made from an object name one item of any list, and has no syntax.
	Nth int
	// Numbered has String show Nth, for an item that a reader could not find without it.
	Numbered bool
}

// Test compares a field of a list item, or the item itself if Field is empty,
// with the text of a scalar.
type Test struct {
	Field []string
	Value string
}

// Of returns the path through the given map keys.
func Of(keys ...string) Path {
	path := make(Path, len(keys))
	for i, key := range keys {
		path[i].Key = key
	}
	return path
}

// Items reports whether the segment chooses list items rather than a map key.
func (s Segment) Items() bool { return s.Key == "" }

// Matches reports whether the segment chooses this list item.
func (s Segment) Matches(item *jsontree.Node) bool {
	for _, test := range s.Tests {
		if value := item.Get(test.Field...); !value.IsScalar() || value.Text() != test.Value {
			return false
		}
	}
	return true
}

// Join returns the path followed by more segments.
func (p Path) Join(more ...Segment) Path { return slices.Concat(p, more) }

// Equal reports whether two paths name the same place.
func (p Path) Equal(other Path) bool {
	equalTests := func(a, b Test) bool { return a.Value == b.Value && slices.Equal(a.Field, b.Field) }
	return slices.EqualFunc(p, other, func(a, b Segment) bool {
		return a.Key == b.Key && a.Nth == b.Nth && slices.EqualFunc(a.Tests, b.Tests, equalTests)
	})
}

// HasItems reports whether the path goes through a list.
func (p Path) HasItems() bool { return slices.ContainsFunc(p, Segment.Items) }

// Keys returns the map keys of the path, and whether it consists of nothing else.
func (p Path) Keys() ([]string, bool) {
	keys := make([]string, len(p))
	for i, segment := range p {
		if segment.Items() {
			return nil, false
		}
		keys[i] = segment.Key
	}
	return keys, true
}

// MapKeys returns the map keys of the path, passing over its list items.
func (p Path) MapKeys() []string {
	var keys []string
	for _, segment := range p {
		if !segment.Items() {
			keys = append(keys, segment.Key)
		}
	}
	return keys
}

// String returns text that Parse reads back as the same path, unless a segment is Numbered.
func (p Path) String() string {
	if len(p) == 0 {
		return "."
	}
	var text []byte
	for _, segment := range p {
		text = segment.appendText(text, segment.Numbered)
	}
	return strings.TrimPrefix(string(text), ".")
}

// String returns the segment as it is written after another.
func (s Segment) String() string { return string(s.appendText(nil, s.Numbered)) }

func (s Segment) appendText(text []byte, withNth bool) []byte {
	switch {
	case isName(s.Key):
		text = append(text, '.')
		text = append(text, s.Key...)
	case !s.Items():
		text = append(text, '[')
		text = appendValue(text, s.Key)
		text = append(text, ']')
	case len(s.Tests) == 0:
		text = append(text, "[*]"...)
	default:
		text = appendTests(text, s.Tests)
	}
	if withNth {
		text = append(text, '#')
		text = strconv.AppendInt(text, int64(s.Nth), 10)
	}
	return text
}

func appendTests(text []byte, tests []Test) []byte {
	text = append(text, '[')
	for i, test := range tests {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, strings.Join(test.Field, ".")...)
		text = append(text, '=')
		text = appendValue(text, test.Value)
	}
	return append(text, ']')
}

// appendValue quotes any value but a name.
func appendValue(text []byte, value string) []byte {
	if isName(value) {
		return append(text, value...)
	}
	return append(text, jsontree.NewString(value).JSON()...)
}

func isName(text string) bool { return text != "" && nameLength(text) == len(text) }

func nameLength(text string) int {
	for i, c := range []byte(text) {
		if !isNameByte(c) {
			return i
		}
	}
	return len(text)
}

func isNameByte(c byte) bool {
	isLetter := ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z')
	isDigit := '0' <= c && c <= '9'
	return isLetter || isDigit || c == '_' || c == '-' || c == '$'
}
