// Package manifest makes JSON Patch edits in the text of YAML and JSON files,
// and leaves every other line as it was typed.
//
// An edited document is parsed again, and is used only if it has exactly the
// intended value. Failing that, it alone is written afresh.
package manifest

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/yamldoc"
)

// Revision is one document before and after its edits.
type Revision struct {
	Document yamldoc.Document
	// Value and Text are what the document becomes.
	Value *jsontree.Node
	Text  []byte
	// Reencoded is set if the edits could not be spliced in, so that Text has
	// lost the document's comments and layout.
	Reencoded bool
}

// Revise makes edits, in order, in a whole document.
func Revise(document yamldoc.Document, edits []jsontree.Edit) (Revision, error) {
	revision := Revision{Document: document, Value: document.Value, Text: document.Source.Text}
	if len(edits) == 0 {
		return revision, nil
	}
	p := patcher{origins: origins{}}
	value, err := p.apply(document.Value, edits, 0)
	if err != nil {
		return Revision{}, &yamldoc.Error{File: document.File, Line: document.Line, Cause: err.Error()}
	}
	revision.Value = value
	e := newEditor(document.Source, p.origins)
	e.sync(e.root, document.Value, value)
	if revision.accept(e.results()...) {
		return revision, nil
	}
	revision.Reencoded = true
	if revision.accept(e.reencode(value)) {
		return revision, nil
	}
	return Revision{}, &yamldoc.Error{File: document.File, Line: document.Line, Cause: "the changed document cannot be written so that it reads back the same"}
}

// accept takes the first of texts that reads as the intended value.
func (r *Revision) accept(texts ...[]byte) bool {
	for _, text := range texts {
		documents, err := yamldoc.Read(r.Document.File, text)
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
	documents, err := yamldoc.Read("patch", patch)
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	var edits []jsontree.Edit
	for _, operation := range documents[0].Value.Items() {
		edit := jsontree.Edit{Op: jsontree.Op(operation.Get("op").Text()), Value: operation.Get("value")}
		if !slices.Contains([]jsontree.Op{jsontree.Add, jsontree.Replace, jsontree.Remove}, edit.Op) {
			return nil, fmt.Errorf("a %q operation cannot be made in a manifest", edit.Op)
		}
		edit.Path = parsePointer(operation.Get("path").Text())
		edits = append(edits, edit)
	}
	return edits, nil
}

// File collects the revisions of one file's documents. It keeps only their text.
type File struct {
	Name string
	// Data is the file as it was read.
	Data []byte

	changes []change
}

// change is the new text of the document at offset in the file's text.
type change struct {
	offset        int
	before, after []byte
}

// Add records a revision. Revisions come in the order of their documents.
func (f *File) Add(r Revision) {
	if source := r.Document.Source; !bytes.Equal(source.Text, r.Text) {
		f.changes = append(f.changes, change{source.Offset, source.Text, r.Text})
	}
}

// Changed reports whether any document has changed.
func (f *File) Changed() bool { return len(f.changes) > 0 }

// Bytes returns the revised file in the encoding that it came in.
func (f *File) Bytes() []byte {
	if !f.Changed() {
		return f.Data
	}
	return yamldoc.Encode(f.text(), f.Data)
}

func (f *File) text() []byte {
	text := yamldoc.Decode(f.Data)
	revised, done := make([]byte, 0, len(text)), 0
	for _, c := range f.changes {
		revised = append(append(revised, text[done:c.offset]...), c.after...)
		done = c.offset + len(c.before)
	}
	return append(revised, text[done:]...)
}

// Diff returns the changes as a unified diff, which is empty if there are none.
func (f *File) Diff() (string, error) {
	var edits []udiff.Edit
	for _, c := range f.changes {
		for _, edit := range udiff.Lines(string(c.before), string(c.after)) {
			edits = append(edits, udiff.Edit{Start: c.offset + edit.Start, End: c.offset + edit.End, New: edit.New})
		}
	}
	return udiff.ToUnified(f.Name, f.Name, string(yamldoc.Decode(f.Data)), edits, udiff.DefaultContextLines)
}
