package manifest

import (
	"bytes"

	"github.com/aymanbagabas/go-udiff"

	"github.com/kubegraft/kubegraft/pkg/internal/yamldoc"
)

// File collects the revisions of one file's documents. It keeps only their text.
type File struct {
	Name string
	// Data is the file as it was read.
	Data []byte

	changes []change
}

// change is the new text of some lines, at offset in the file's text.
type change struct {
	offset        int
	before, after []byte
}

// Add records a revision. Revisions come in the order of their documents.
func (f *File) Add(r Revision) {
	before, after := r.Document.Source.Text, r.Text
	// The document is cut at the line of each splice, because the diff
	// algorithm gives up on a text with many differences, such as a long List.
	var start, afterStart, end, growth int
	udiff.SortEdits(r.splices)
	for _, splice := range r.splices {
		if splice.End >= len(before) {
			break
		}
		if i := bytes.LastIndexByte(before[end:splice.Start], '\n'); i >= 0 {
			cut := end + i + 1
			f.record(r.Document.Source.Offset+start, before[start:cut], after[afterStart:min(cut+growth, len(after))])
			start, afterStart = cut, min(cut+growth, len(after))
		}
		end, growth = splice.End, growth+len(splice.New)-(splice.End-splice.Start)
	}
	f.record(r.Document.Source.Offset+start, before[start:], after[afterStart:])
}

// Rewrite gives the whole file another text.
func (f *File) Rewrite(text []byte) {
	f.changes = nil
	f.record(0, yamldoc.Decode(f.Data), text)
}

func (f *File) record(offset int, before, after []byte) {
	if !bytes.Equal(before, after) {
		f.changes = append(f.changes, change{offset, before, after})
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
