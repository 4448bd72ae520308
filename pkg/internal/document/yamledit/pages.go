package yamledit

import (
	"bytes"

	"github.com/aymanbagabas/go-udiff"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
)

// PagedRevision revises a List one page at a time, to the very text that Revise would give
// the whole List. Each page is checked as any revision is, and then only its splices are kept.
type PagedRevision struct {
	// style and lineBreak are those of the whole List, if every page turns out to have them.
	style     style
	lineBreak string
	revised   File
}

// NewPagedRevision starts the revision of a List that has been cut into pages.
func NewPagedRevision(list yamlread.Paged) *PagedRevision {
	return &PagedRevision{style: newEditor(list.First.Source).style, lineBreak: lineBreakOf(list.Text())}
}

// Revise makes edits within the items of the next page, and returns the page's new value.
// If it reports false, the result depends on the other pages, and the List must be revised whole.
func (p *PagedRevision) Revise(page yamlread.Page, edits []jsontree.Edit) (*jsontree.Node, bool) {
	// New text follows the first example in its document, which may be on an earlier page.
	if e := newEditor(page.Source); e.style != p.style || e.lineBreak != p.lineBreak {
		return nil, false
	}
	revision, err := Revise(page.Document, edits)
	if err != nil || revision.Reencoded {
		return nil, false
	}
	items, ok := revision.ofItems(page)
	if !ok {
		return nil, false
	}
	p.revised.Add(items)
	return revision.Value, true
}

// ofItems narrows the revision of a page to the text of its items, which is the only
// part that is the page's own. It reports false if another part has changed, or has
// had a say in the new text.
func (r Revision) ofItems(page yamlread.Page) (Revision, bool) {
	before := page.Source.Text
	after, keepsHead := bytes.CutPrefix(r.Text, before[:page.Items.Start])
	after, keepsTail := bytes.CutSuffix(after, before[page.Items.End:])
	items := Revision{Text: after}
	items.Document.Source = yamlread.Source{Text: before[page.Items.Start:page.Items.End], Offset: page.ItemsOffset}
	for _, splice := range r.splices {
		// A splice at the very start writes a JSON item afresh, as when it was {}. The new text is
		// indented as that line is, and in the whole List the item may be on another line.
		if splice.Start <= page.Items.Start {
			return Revision{}, false
		}
		items.splices = append(items.splices, udiff.Edit{Start: splice.Start - page.Items.Start, End: splice.End - page.Items.Start, New: splice.New})
	}
	return items, keepsHead && keepsTail
}

// AddPaged is Add for a List all of whose pages have been revised.
func (f *File) AddPaged(p *PagedRevision) {
	f.splices = append(f.splices, p.revised.splices...)
}
