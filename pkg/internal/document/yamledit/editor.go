package yamledit

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"go.yaml.in/yaml/v3"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
)

// editor collects the splices that give one document a new value.
type editor struct {
	source
	root      *node
	style     style
	lineBreak string
	// unterminated is set if the source's last line break is ours.
	unterminated bool
	// openScalar is a block scalar that this line break would become part of.
	openScalar *node
	// anchors has the new value of each anchor that has changed, or nil if it is gone.
	anchors map[*yaml.Node]*jsontree.Node
	splices []udiff.Edit
}

func newEditor(typed yamlread.Source) *editor {
	e := &editor{
		source:       source(typed.Text),
		lineBreak:    lineBreakOf(typed.Text),
		unterminated: !isTerminated(typed.Text),
		anchors:      map[*yaml.Node]*jsontree.Node{},
	}
	if e.unterminated {
		e.source += source(e.lineBreak)
	}
	e.root = e.scanDocument(typed.Syntax)
	e.style = e.styleOf(e.root)
	last := e.root.last()
	if e.unterminated && last.isBlockScalar() && e.nextLine(last.end) == len(e.source) && !strings.HasSuffix(last.Value, "\n") {
		e.openScalar = last
	}
	return e
}

// splice puts text, whose lines end in \n, in place of the source from start to
// end. Insertions at one offset come out in the order that they were made.
func (e *editor) splice(start, end int, text string) {
	e.splices = append(e.splices, udiff.Edit{Start: start, End: end, New: strings.ReplaceAll(text, "\n", e.lineBreak)})
}

// spliced returns the edited text, which is empty if splices overlap.
func (e *editor) spliced() string {
	text, _ := udiff.Apply(string(e.source), e.splices)
	return text
}

// results returns the texts to try, the best first. A document with no final
// line break stays so, unless it now ends in a block scalar that needs one.
func (e *editor) results() [][]byte {
	text := []byte(e.spliced())
	if e.unterminated && len(text) > 0 {
		return [][]byte{text[:len(text)-len(e.lineBreak)], text}
	}
	return [][]byte{text}
}

// reencode writes the whole value afresh, and keeps only what is above it.
func (e *editor) reencode(value *jsontree.Node) []byte {
	above := strings.TrimRight(string(e.source[:e.root.slot]), " \t")
	body := e.style.flow(value, e.style.topPen())
	if !e.style.json && len(value.Members())+len(value.Items()) > 0 {
		body = strings.TrimSuffix(e.style.entries(entriesOf(value), pen{literal: true}), "\n")
	}
	if !e.startsLine(e.root.slot) {
		body = "\n" + body
	}
	return []byte(above + strings.ReplaceAll(body+"\n", "\n", e.lineBreak))
}

// sync makes the text of n, which reads as before, read as after. It goes
// through the document from top to bottom, so it meets an anchor before its aliases.
func (e *editor) sync(n *node, before, after *jsontree.Node) {
	switch {
	case before == after && len(e.anchors) == 0:
		// Nothing here has changed, and no alias in it can have.
	case n.Kind == yaml.AliasNode:
		if !jsontree.Equal(e.aliased(n.Node, before), after) {
			e.replace(n, after)
		}
	case len(n.children) == 0 || before.Kind() != after.Kind():
		if !jsontree.Equal(before, after) {
			e.replace(n, after)
		}
	default:
		if n.Anchor != "" && before != after {
			e.anchors[n.Node] = after
		}
		e.syncCollection(n, before, after)
	}
}

// aliased returns what an alias reads as now, given what it read as before.
func (e *editor) aliased(alias *yaml.Node, before *jsontree.Node) *jsontree.Node {
	if now, changed := e.anchors[alias.Alias]; changed {
		return now
	}
	return before
}

// forget notes that n, and the anchors in it, leave the text.
func (e *editor) forget(n *yaml.Node) {
	if e.openScalar != nil && e.openScalar.Node == n {
		e.openScalar = nil
	}
	if n.Anchor != "" {
		e.anchors[n] = nil
	}
	for _, child := range n.Content {
		e.forget(child)
	}
}

func (e *editor) syncCollection(n *node, before, after *jsontree.Node) {
	var gaps []gap
	if n.Kind == yaml.MappingNode {
		gaps = e.syncMembers(n, before, after)
	} else {
		gaps = e.syncItems(n, before, after)
	}
	for _, g := range gaps {
		emptied := g.previous == nil && g.next == nil
		switch {
		case emptied && (n.isFlow() || len(g.added) == 0):
			e.replace(n, after)
		case n.isFlow():
			e.fillFlow(n, g)
		default:
			e.fillBlock(n, g)
		}
	}
}

// replace writes value in place of n. A scalar keeps its anchor and its kind of
// quotes, and a comment on the first line stays there.
func (e *editor) replace(n *node, value *jsontree.Node) {
	e.forget(n.Node)
	anchor := ""
	if n.Anchor != "" && !value.IsCollection() {
		e.anchors[n.Node] = value
		anchor = " &" + n.Anchor
	}
	switch {
	case n.parent == nil:
		e.splice(n.start, n.end, e.style.flow(value, e.style.topPen()))
	case n.parent.isFlow() || n.isFlow() && len(n.children) > 0:
		e.replaceFirstLine(n, n.end, anchor+" "+e.style.flow(value, e.flowPen(n)))
	default:
		e.replaceInBlock(n, anchor, value)
	}
}

// replaceFirstLine puts text, which is empty or starts with a space, in place
// of n up to end. The spacing before the old value stays if it can.
func (e *editor) replaceFirstLine(n *node, end int, text string) {
	if n.start < end && text != "" && (n.key != nil || n.parent.isFlow()) && !n.isBlockCollection() {
		e.splice(n.start, end, text[1:])
	} else {
		e.splice(n.lead, end, text)
	}
}
