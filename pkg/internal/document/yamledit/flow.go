package yamledit

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// fillFlow removes and adds entries between brackets, where at least one stays.
// That covers JSON. An entry gets a line of its own if its neighbour has one.
func (e *editor) fillFlow(n *node, g gap) {
	for _, removed := range g.removed {
		e.removeFlowEntry(removed)
	}
	neighbour := g.next
	if neighbour == nil {
		neighbour = g.previous
	}
	p := e.flowPen(neighbour)
	p.quotes = quotesOf(g)
	separator := e.style.space
	if e.startsLine(neighbour.slot) {
		separator = "\n" + p.indent
	}
	text := e.style.flowEntries(g.added, separator, p)
	switch {
	case g.next == nil:
		trailingComma := n.children[len(n.children)-1].comma > 0
		e.endFlow(g.previous, separator, text, trailingComma)
	case text != "":
		e.splice(g.next.slot, g.next.slot, text+","+separator)
	}
}

// endFlow puts text, which may be empty, after the last entry that stays.
func (e *editor) endFlow(last *node, separator, text string, trailingComma bool) {
	end := max(last.end, last.comma)
	if text != "" && strings.HasPrefix(separator, "\n") && e.endsLine(end) {
		if last.comma == 0 {
			e.splice(last.end, last.end, ",")
		}
		if trailingComma {
			text += ","
		}
		e.splice(e.nextLine(end), e.nextLine(end), separator[1:]+text+"\n")
		return
	}
	if text != "" {
		e.splice(last.end, last.end, ","+separator+text)
	}
	if last.comma > 0 && !trailingComma {
		if !e.endsLine(end) {
			end = e.skipSpaces(end)
		}
		e.splice(last.comma-1, end, "")
	}
}

func (e *editor) removeFlowEntry(n *node) {
	start := n.slot
	end := max(n.end, n.comma)
	indent, startsLine := e.indentBefore(start)
	switch {
	case startsLine && e.endsLine(end):
		start -= len(indent)
		end = e.nextLine(end)
	case n.comma > 0 && !e.endsLine(end):
		end = e.skipSpaces(end)
	}
	e.splice(start, end, "")
}

// flowPen returns how to write a value in place of n, or beside it.
func (e *editor) flowPen(n *node) pen {
	indent, startsLine := e.indentBefore(n.slot)
	p := pen{indent: indent, multiline: startsLine, quotes: n.Style}
	if len(n.children) > 0 {
		p.quotes = n.children[0].Style
	}
	return p
}

// quotesOf returns the style of the list item beside a gap, for new items to follow.
func quotesOf(g gap) yaml.Style {
	for _, neighbour := range []*node{g.previous, g.next} {
		if neighbour != nil && neighbour.key == nil && !neighbour.isBlockScalar() {
			return neighbour.Style
		}
	}
	return 0
}
