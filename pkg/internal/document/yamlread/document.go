// Package yamlread reads YAML and JSON files as kubectl does, and remembers
// where and how each value was typed.
package yamlread

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// Document is one YAML or JSON document, or a part of one such as an item of a List.
type Document struct {
	File string
	// Line is where the value starts, counting from 1.
	Line int
	// Value has its keys in the order typed, and its aliases expanded.
	Value *jsontree.Node
	// Path leads from the top of Source to Value. It is empty for a whole document.
	Path   jsontree.Pointer
	Source Source
	// Warnings are about what kubectl accepts, though it may be a slip, such as a
	// key with two values. A part has those of the whole document.
	Warnings []*Error

	places map[*jsontree.Node]place
	// asTyped is set if Objects has added to Value. Only the value that was typed has a place.
	asTyped *jsontree.Node
}

// Source is a document as it was typed.
type Source struct {
	// Text has no separator line, and starts at Offset in the file's text.
	Text   []byte
	Offset int
	// Syntax has lines that count from the start of Text or, in a Page, of the whole List.
	Syntax *yaml.Node

	// linesBefore is how many lines of the file come before Text.
	linesBefore int
	// isJSON is set if Text is known to be one valid JSON value.
	isJSON bool
}

// place is where a value came from: the line of its key or item, and its syntax.
type place struct {
	line   int
	syntax *yaml.Node
}

// LineOf returns the line of the key or item at path, or else of its nearest parent.
func (d Document) LineOf(path jsontree.Pointer) int {
	value, _ := d.nearest(path)
	if at, ok := d.places[value]; ok {
		return d.Source.linesBefore + at.line
	}
	return d.Line
}

// Spelling returns the scalar at path as it was typed, such as 1.10 or yes, if
// it has no quotes or tag. Otherwise it returns "".
func (d Document) Spelling(path jsontree.Pointer) string {
	value, found := d.nearest(path)
	syntax := d.places[value].syntax
	if !found || syntax == nil || syntax.Kind != yaml.ScalarNode || syntax.Style != 0 {
		return ""
	}
	return syntax.Value
}

// nearest returns the value at path or, if that is not found, its nearest parent.
func (d Document) nearest(path jsontree.Pointer) (value *jsontree.Node, found bool) {
	value = d.Value
	for _, token := range path {
		next := value.Child(token)
		if next == nil {
			return value, false
		}
		value = next
	}
	return value, true
}

// At returns the part of the document at path, which must exist.
func (d Document) At(path ...string) Document {
	part := d
	part.Value, _ = d.nearest(path)
	if len(path) > 0 {
		part.asTyped = nil
	}
	part.Line = d.LineOf(path)
	part.Path = slices.Concat(d.Path, path)
	return part
}

// CheckStrictly returns the first warning about this very part of the document, as an error.
func (d Document) CheckStrictly() error {
	syntax := d.places[cmp.Or(d.asTyped, d.Value)].syntax
	c := newUnlimitedConverter(d.Source)
	if _, err := c.value(syntax, syntax.Line); err != nil {
		return err.in(d.File, d.Source)
	}
	if len(c.warnings) > 0 {
		return c.warnings[0].in(d.File, d.Source)
	}
	return nil
}
