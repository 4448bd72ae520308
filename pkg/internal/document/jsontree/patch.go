package jsontree

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Op is a JSON Patch operation. These three are the ones that every applier
// treats alike.
type Op string

// The operations that Diff uses.
const (
	Add     Op = "add"
	Replace Op = "replace"
	Remove  Op = "remove"
)

// Edit is one operation of a JSON Patch.
type Edit struct {
	Op    Op
	Path  Pointer
	Value *Node
	// Removed is what a Remove from Diff takes away.
	Removed *Node
}

// Pointer is a JSON Pointer as unescaped tokens.
type Pointer []string

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// String returns the pointer as RFC 6901 writes it.
func (p Pointer) String() string {
	text := make([]byte, 0, 128)
	for _, token := range p {
		text = append(append(text, '/'), pointerEscaper.Replace(token)...)
	}
	return string(text)
}

// EncodePatch returns the edits as a JSON Patch.
func EncodePatch(edits []Edit) []byte {
	out := append(make([]byte, 0, 128*len(edits)+2), '[')
	for i, edit := range edits {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendQuoted(append(out, `{"op":`...), string(edit.Op))
		out = appendQuoted(append(out, `,"path":`...), edit.Path.String())
		if edit.Op != Remove {
			out = edit.Value.appendJSON(append(out, `,"value":`...))
		}
		out = append(out, '}')
	}
	return append(out, ']')
}

// EditsOf returns the edits of a JSON Patch that only adds, replaces and removes.
func EditsOf(patch *Node) ([]Edit, error) {
	if patch.Kind() != Array {
		return nil, fmt.Errorf("a JSON Patch is a list, not %s", patch.Kind())
	}
	var edits []Edit
	for _, operation := range patch.Items() {
		op := Op(operation.Get("op").Text())
		if op != Add && op != Replace && op != Remove {
			return nil, fmt.Errorf("want an add, a replace or a remove, got a %q operation", op)
		}
		path := jsontext.Pointer(operation.Get("path").Text())
		if operation.Get("path").Kind() != String || !path.IsValid() {
			return nil, fmt.Errorf("the path of a %q operation must be a JSON Pointer", op)
		}
		if op != Remove && operation.Get("value") == nil {
			return nil, fmt.Errorf("cannot %s %s: the operation has no value", op, path)
		}
		edits = append(edits, Edit{Op: op, Path: slices.Collect(path.Tokens()), Value: operation.Get("value")})
	}
	return edits, nil
}
