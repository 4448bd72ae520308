package yamlread

import (
	"iter"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Paged is a document that may have been cut into pages. Parsed, a document takes many
// times the memory of its text, so of a long List only one page is parsed at a time.
//
// As when an API server pages a list, each page is itself a List. Its text is the
// whole List's without the items of the other pages, and its lines are those of the file.
type Paged struct {
	// First is the first page or, if the document was not cut, all of it.
	First Document

	list *longList
}

// Page is a List with some of the items of a longer one.
type Page struct {
	Document
	// Items is where the items are in the page's Source.Text.
	Items Span
	// ItemsOffset is where they start in the file's text.
	ItemsOffset int
}

// IsCut reports whether the document is a List that has been cut into pages.
func (p Paged) IsCut() bool { return p.list != nil }

// Objects yields what the function Objects returns for the whole document. But the
// Path of an item starts at the top of its page.
func (p Paged) Objects() iter.Seq[Document] {
	if !p.IsCut() {
		return slices.Values(Objects(p.First))
	}
	return func(yield func(Document) bool) {
		for page := range p.Pages() {
			for _, object := range Objects(page.Document) {
				if !yield(object) {
					return
				}
			}
		}
	}
}

// Text returns all the text of a List that has been cut.
func (p Paged) Text() []byte { return p.list.source.Text }

// Pages yields the pages of a List that has been cut. They have no warnings and no aliases.
func (p Paged) Pages() iter.Seq[Page] {
	return func(yield func(Page) bool) {
		for _, cut := range p.list.cuts {
			page, _ := p.list.read(cut) // cutIntoPages has read every page once.
			if !yield(page) {
				return
			}
		}
	}
}

// Whole reads a List that has been cut in one piece after all.
func (p Paged) Whole() (Document, error) {
	// A List with an alias is never cut, so this needs none of the file's budget.
	r := reader{file: p.list.file, aliasBudget: 0}
	return r.whole(p.list.source)
}

// longList is the text of a List, and the places at which to cut it.
type longList struct {
	file   string
	source Source
	// head and tail are the text before the first item and after the last. Every page has both.
	head, tail []byte
	cuts       []pageCut
}

// pageCut says which part of a List's text has the items of one page.
type pageCut struct {
	items Span
	// The page leaves out so many lines between the head and its items, and so many in all.
	linesSkippedAbove, linesSkipped int
}

// cutIntoPages reports false unless source is a long List whose pages, read one by one,
// give just what the whole would. It reads them all to find out. So a fault is always
// reported from the whole document, and before any of its objects has been used.
func cutIntoPages(file string, source Source, pageSize int) (Paged, bool) {
	if len(source.Text) <= pageSize {
		return Paged{}, false
	}
	items := findItems(source)
	if len(items) == 0 {
		return Paged{}, false
	}
	list := &longList{file: file, source: source, head: source.Text[:items[0].Start], tail: source.Text[items[len(items)-1].End:]}
	// The head and the tail are parsed with every page, which must not become most of the work.
	pages := groupItems(items, max(pageSize, len(list.head)+len(list.tail)))
	if len(pages) == 1 {
		return Paged{}, false
	}
	list.cuts = cutsOf(source.Text, pages)
	paged := Paged{list: list}
	for i, cut := range list.cuts {
		page, ok := list.read(cut)
		if !ok {
			return Paged{}, false
		}
		if i == 0 {
			paged.First = page.Document
		}
	}
	return paged, true
}

// groupItems joins neighbouring items into pages. All but the last have at least pageSize bytes.
func groupItems(items []Span, pageSize int) []Span {
	pages := []Span{items[0]}
	for _, item := range items[1:] {
		last := &pages[len(pages)-1]
		if last.End-last.Start < pageSize {
			last.End = item.End
		} else {
			pages = append(pages, item)
		}
	}
	return pages
}

// cutsOf counts the lines that each page leaves out.
func cutsOf(text []byte, pages []Span) []pageCut {
	counted := pages[0].Start
	total := countBreaks(text[counted:pages[len(pages)-1].End])
	above := 0
	cuts := make([]pageCut, len(pages))
	for i, page := range pages {
		above += countBreaks(text[counted:page.Start])
		own := countBreaks(text[page.Start:page.End])
		cuts[i] = pageCut{items: page, linesSkippedAbove: above, linesSkipped: total - own}
		above += own
		counted = page.End
	}
	return cuts
}

// read returns a page, and reports whether it is a List that is sure to mean the same as a part of the whole.
func (l *longList) read(cut pageCut) (Page, bool) {
	source := l.source
	source.Text = slices.Concat(l.head, l.source.Text[cut.items.Start:cut.items.End], l.tail)
	span := Span{Start: len(l.head), End: len(source.Text) - len(l.tail)}
	syntax, err := parse(source)
	if err != nil {
		return Page{}, false
	}
	items, tail := findItemsSyntax(syntax)
	if items == nil || !source.isJSON && !isCutBetweenItems(source.Text, span, items, tail) {
		return Page{}, false
	}
	shiftLines(items.Content, cut.linesSkippedAbove)
	shiftLines(tail, cut.linesSkipped)
	source.Syntax = syntax

	// With no budget, any alias is an error. In the whole List it may stand for an anchor on another page.
	r := reader{file: l.file, aliasBudget: 0}
	document, err := r.convert(source)
	if err != nil || len(document.Warnings) > 0 {
		return Page{}, false
	}
	_, isList := listItemKind(document.Value)
	return Page{Document: document, Items: span, ItemsOffset: source.Offset + cut.items.Start}, isList
}

// findItemsSyntax returns the value of items in a top-level map, and the keys and values
// that follow it. It returns nil if another key could take the place of that one.
func findItemsSyntax(top *yaml.Node) (items *yaml.Node, tail []*yaml.Node) {
	if top == nil || top.Kind != yaml.MappingNode {
		return nil, nil
	}
	for i := 0; i < len(top.Content); i += 2 {
		isItems := Key(top.Content[i]) == ItemsKey
		if IsMerge(top.Content[i]) || isItems && items != nil {
			return nil, nil
		}
		if isItems {
			items = top.Content[i+1]
			tail = top.Content[i+2:]
		}
	}
	return items, tail
}

// isCutBetweenItems reports whether the parser found the items and the next key on the lines where
// findBlockItems expected them. It does not if a cut went through a quoted string or between brackets.
func isCutBetweenItems(text []byte, span Span, items *yaml.Node, tail []*yaml.Node) bool {
	firstLine := countBreaks(text[:span.Start]) + 1
	if items.Kind != yaml.SequenceNode || items.Line != firstLine {
		return false
	}
	if len(tail) == 0 {
		return span.End == len(text)
	}
	return tail[0].Line == firstLine+countBreaks(text[span.Start:span.End])
}

// shiftLines moves syntax down by some lines.
func shiftLines(nodes []*yaml.Node, lines int) {
	for _, n := range nodes {
		n.Line += lines
		shiftLines(n.Content, lines)
	}
}
