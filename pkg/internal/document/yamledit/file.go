package yamledit

import (
	"bytes"

	"github.com/aymanbagabas/go-udiff"

	"github.com/kubegraft/kubegraft/pkg/internal/document/charset"
)

// File collects the revisions of one file's documents. It keeps only their splices.
type File struct {
	Name string
	// Data is the file as it was read.
	Data []byte

	// splices are in order, and have offsets in the file's text.
	splices []udiff.Edit
}

// Add records a revision. Revisions come in the order of their documents.
func (f *File) Add(r Revision) {
	offset := r.Document.Source.Offset
	before := r.Document.Source.Text
	if bytes.Equal(before, r.Text) {
		return
	}
	var end, newEnd int // before[:end] has become r.Text[:newEnd].
	udiff.SortEdits(r.splices)
	for _, splice := range r.splices {
		next := newEnd + splice.Start - end + len(splice.New)
		if splice.End > len(before) || next > len(r.Text) {
			break // It concerns a final line break that the document lacks.
		}
		f.splices = append(f.splices, udiff.Edit{Start: offset + splice.Start, End: offset + splice.End, New: splice.New})
		end = splice.End
		newEnd = next
	}
	f.replace(offset+end, before[end:], r.Text[newEnd:])
}

// Rewrite gives the whole file another text.
func (f *File) Rewrite(text []byte) {
	f.splices = nil
	f.replace(0, charset.Decode(f.Data), text)
}

func (f *File) replace(offset int, before, after []byte) {
	if !bytes.Equal(before, after) {
		f.splices = append(f.splices, udiff.Edit{Start: offset, End: offset + len(before), New: string(after)})
	}
}

// Changed reports whether any document has changed.
func (f *File) Changed() bool { return len(f.splices) > 0 }

// Bytes returns the revised file in the encoding that it came in.
func (f *File) Bytes() []byte {
	if !f.Changed() {
		return f.Data
	}
	return charset.Encode(f.text(), f.Data)
}

// text returns the revised text. The library's Apply would copy a large file four times.
func (f *File) text() []byte {
	before := charset.Decode(f.Data)
	size := len(before)
	for _, splice := range f.splices {
		size += len(splice.New) - (splice.End - splice.Start)
	}
	text := make([]byte, 0, size)
	done := 0
	for _, splice := range f.splices {
		text = append(text, before[done:splice.Start]...)
		text = append(text, splice.New...)
		done = splice.End
	}
	return append(text, before[done:]...)
}
