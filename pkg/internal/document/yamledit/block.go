package yamledit

import (
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// fillBlock removes and adds whole lines in a block collection.
func (e *editor) fillBlock(n *node, g gap) {
	first := n.children[0]
	column := e.column(first.slot)
	// at is where the new lines go.
	var at int
	switch {
	case len(g.removed) > 0:
		at = e.nextLine(g.removed[len(g.removed)-1].end)
	case g.previous != nil:
		at = e.pastComments(e.nextLine(g.previous.end), column)
		e.closeBlockScalar(g.previous)
	default:
		at = e.nextLine(n.properties)
	}
	p := pen{column: column, quotes: quotesOf(g), literal: e.mayEndBlockScalar(at, column)}
	text := e.style.entries(g.added, p)
	if g.previous == nil && !e.startsLine(first.slot) {
		e.fillAfterDash(first, g, text)
		return
	}
	if len(g.removed) > 0 && text == "" && g.previous != nil && g.previous.last().isBlockScalar() {
		e.removeBelowBlockScalar(g, column)
		return
	}
	for _, removed := range g.removed {
		e.splice(removed.slot-column, e.nextLine(removed.end), "")
	}
	e.splice(at, at, text)
}

// removeBelowBlockScalar also takes the comments and blank lines that would
// otherwise become part of the scalar above.
func (e *editor) removeBelowBlockScalar(g gap, column int) {
	end := e.pastComments(e.nextLine(g.removed[len(g.removed)-1].end), column)
	if strings.Contains(e.headerOf(g.previous.last()), "+") {
		for end < len(e.source) && isBreak(e.at(e.skipSpaces(end))) {
			end = e.nextLine(end)
		}
	}
	e.splice(g.removed[0].slot-column, end, "")
}

func (e *editor) headerOf(scalar *node) string {
	return string(e.source[e.nextToken(scalar.properties):scalar.header])
}

// fillAfterDash fills the first gap of a collection that starts on the line of
// its parent's dash. Whatever now comes first moves up to that line.
func (e *editor) fillAfterDash(first *node, g gap, text string) {
	text = strings.TrimLeft(text, " ")
	if len(g.removed) == 0 {
		e.splice(first.slot, first.slot, text+strings.Repeat(" ", e.column(first.slot)))
		return
	}
	end := e.nextLine(g.removed[len(g.removed)-1].end)
	switch {
	case text != "":
		e.splice(first.slot, end, text)
	case e.endsLine(end):
		e.splice(first.parent.lead, end, "\n") // A comment keeps its own line.
	default:
		e.splice(first.slot, e.skipSpaces(end), "")
	}
}

// closeBlockScalar keeps a new line break out of n's value, if n ends in a block
// scalar that ends the file and has no line break of its own.
func (e *editor) closeBlockScalar(n *node) {
	open := e.openScalar
	if open == nil || n.end != open.end {
		return
	}
	e.openScalar = nil
	header := e.headerOf(open)
	// The indicator "-" strips the final line break from the value.
	stripping := strings.NewReplacer("+", "", "-", "").Replace(header) + "-"
	e.splice(open.header-len(header), open.header, stripping)
}

// replaceInBlock replaces a value of a block collection. The first line and the
// lines below it are replaced apart, to keep a comment that lies between.
func (e *editor) replaceInBlock(n *node, anchor string, value *jsontree.Node) {
	column := e.column(n.slot)
	end := e.nextLine(n.end)
	firstEnd := n.end
	restStart := end
	p := pen{column: column, quotes: n.Style, literal: e.mayEndBlockScalar(end, column)}
	switch {
	case n.isBlockScalar():
		firstEnd = n.header
		restStart = e.nextLine(n.header)
	case n.isBlockCollection() && e.startsLine(n.children[0].slot):
		firstEnd = n.properties
		restStart = n.children[0].slot - e.column(n.children[0].slot)
		// Comments and blank lines between the two would land in a block scalar.
		p.literal = p.literal && restStart == e.nextLine(firstEnd)
	}
	isItem := n.key == nil
	firstLine, rest, _ := strings.Cut(e.style.block(value, isItem, p), "\n")
	e.replaceFirstLine(n, firstEnd, anchor+firstLine)
	e.splice(restStart, end, rest)
}
