// Package yamledit makes JSON Patch edits in the text of YAML and JSON files,
// and leaves every other line as it was typed.
//
// An edited document is parsed again, and is used only if it has exactly the
// intended value. Failing that, it alone is written afresh.
package yamledit

import (
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
)

// Revision is one document before and after its edits.
type Revision struct {
	Document yamlread.Document
	// Value and Text are what the document becomes.
	Value *jsontree.Node
	Text  []byte
	// Reencoded is set if the edits could not be spliced in, so that Text has
	// lost the document's comments and layout.
	Reencoded bool

	splices []udiff.Edit
}

// Revise makes edits, in order, in a whole document.
func Revise(document yamlread.Document, edits []jsontree.Edit) (Revision, error) {
	revision := Revision{Document: document, Value: document.Value, Text: document.Source.Text}
	if len(edits) == 0 {
		return revision, nil
	}
	if slices.ContainsFunc(edits, func(edit jsontree.Edit) bool { return len(edit.Path) == 0 }) {
		return Revision{}, &yamlread.Error{File: document.File, Line: document.Line, Cause: "a patch cannot replace the whole document"}
	}
	value, err := jsontree.Apply(document.Value, edits...)
	if err != nil {
		return Revision{}, &yamlread.Error{File: document.File, Line: document.Line, Cause: err.Error()}
	}
	revision.Value = value
	e := newEditor(document.Source)
	e.sync(e.root, document.Value, value)
	if revision.accept(e.results()...) {
		revision.splices = e.splices
		return revision, nil
	}
	revision.Reencoded = true
	if revision.accept(e.reencode(value)) {
		return revision, nil
	}
	return Revision{}, &yamlread.Error{File: document.File, Line: document.Line, Cause: "the changed document cannot be written so that it reads back the same"}
}

// accept takes the first of texts that reads as the intended value.
func (r *Revision) accept(texts ...[]byte) bool {
	for _, text := range texts {
		documents, err := yamlread.ReadManifests(r.Document.File, text)
		if err == nil && len(documents) == 1 && jsontree.Equal(documents[0].Value, r.Value) {
			r.Text = text
			return true
		}
	}
	return false
}

// ParsePatch returns the edits of a JSON Patch that only adds, replaces and removes.
func ParsePatch(patch []byte) ([]jsontree.Edit, error) {
	// Read as a file is, so that its numbers are spelled as they will read back.
	documents, err := yamlread.ReadStrict("patch", patch)
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	return jsontree.EditsOf(documents[0].Value)
}
