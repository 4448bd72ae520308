package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// node is where one value lies in the text. The parser tells only where values
// start, so scan walks the text beside the syntax to find where they end.
type node struct {
	*yaml.Node
	parent *node
	// slot is where the value's key or dash starts, and lead is just past its colon or dash.
	slot, lead int
	// The value runs from start to end. Its anchor and tag, if any, end at properties.
	start, properties, end int
	// header is where the first line of a block scalar ends, before any comment.
	header int
	// comma is just past the comma that follows the value in a flow collection, or 0.
	comma int
	// key is nil for an item of a list.
	key      *yaml.Node
	children []*node
}

func (n *node) isFlow() bool { return n != nil && n.Style&yaml.FlowStyle != 0 }

func (n *node) isBlockCollection() bool { return len(n.children) > 0 && !n.isFlow() }

func (n *node) isBlockScalar() bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// last returns the value that n ends with.
func (n *node) last() *node {
	for n.isBlockCollection() {
		n = n.children[len(n.children)-1]
	}
	return n
}

// scanDocument finds the top value, which may follow directives and a --- marker.
func (s source) scanDocument(syntax *yaml.Node) *node {
	i := s.nextToken(0)
	for s.at(i) == '%' {
		i = s.nextToken(s.lineEnd(i))
	}
	if strings.HasPrefix(string(s[i:]), "---") && isSpace(s.at(i+3)) {
		i += 3
	}
	return s.scan(&node{Node: syntax, slot: s.nextToken(i), lead: i})
}

// scan fills in the place of a value that comes after n.lead.
func (s source) scan(n *node) *node {
	n.start = s.nextToken(n.lead)
	n.properties = n.lead
	if n.Anchor != "" {
		n.properties = s.pastProperty(n.properties)
	}
	if n.Style&yaml.TaggedStyle != 0 {
		n.properties = s.pastProperty(n.properties)
	}
	content := s.nextToken(n.properties)
	switch {
	case n.Kind == yaml.AliasNode:
		n.end = content + len("*") + len(n.Value)
	case n.Kind != yaml.ScalarNode:
		s.scanCollection(n, content)
	case n.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0:
		n.end = s.quotedEnd(content)
	case n.isBlockScalar():
		n.header = s.until(content, " \t\r\n#")
		n.end = s.blockScalarEnd(n.header, n.Value)
	case n.Value == "":
		n.start = min(n.start, n.properties)
		n.end = n.properties
	default:
		n.end = s.pastText(content, n.Value)
	}
	n.end = min(n.end, len(s))
	return n
}

// pastProperty returns the offset after the next anchor or tag.
func (s source) pastProperty(i int) int {
	return s.until(s.nextToken(i), " \t\r\n,]}")
}

// scanCollection finds the children and the end of a map or a list that starts at i.
func (s source) scanCollection(n *node, i int) {
	// A map of one pair needs no braces in a flow list.
	bracketed := n.isFlow() && (n.Kind == yaml.SequenceNode || s.at(i) == '{')
	if bracketed {
		i++
	}
	// The parser lists a map's keys and values in turn.
	nodesPerChild := 1
	if n.Kind == yaml.MappingNode {
		nodesPerChild = 2
	}
	for content := range slices.Chunk(n.Content, nodesPerChild) {
		child := &node{Node: content[len(content)-1], parent: n, slot: s.nextToken(i)}
		switch {
		case n.Kind == yaml.MappingNode:
			child.key = content[0]
			child.lead = s.pastKey(child.slot, child.key)
		case n.isFlow():
			child.lead = child.slot
		default:
			child.lead = min(child.slot+len("-"), len(s))
		}
		n.children = append(n.children, s.scan(child))
		i = child.end
		if bracketed && s.at(s.nextToken(i)) == ',' {
			child.comma = s.nextToken(i) + 1
			i = child.comma
		}
	}
	n.end = i
	if bracketed {
		n.end = s.nextToken(i) + 1
	}
}

// pastKey returns the offset after a key and its colon, which a key with no value may lack.
func (s source) pastKey(i int, key *yaml.Node) int {
	if s.at(i) == '?' && isSpace(s.at(i+1)) {
		i++
	}
	i = s.scan(&node{Node: key, lead: i}).end
	if colon := s.nextToken(i); s.at(colon) == ':' {
		return colon + 1
	}
	return i
}

// quotedEnd returns the offset after the string whose opening quote is at start.
func (s source) quotedEnd(start int) int {
	quote := s.at(start)
	i := start + 1
	for i < len(s) {
		isEscape := quote == '"' && s[i] == '\\'
		isDoubledQuote := quote == '\'' && s[i] == quote && s.at(i+1) == quote
		switch {
		case isEscape || isDoubledQuote:
			i += 2
		case s[i] == quote:
			return i + 1
		default:
			i++
		}
	}
	return i
}

// pastText goes past a scalar that has no escapes. However it is folded and
// indented, its text and its value differ only in white space.
func (s source) pastText(i int, value string) int {
	for j := range len(value) {
		if isSpace(value[j]) {
			continue
		}
		for i < len(s) && isSpace(s[i]) {
			i++
		}
		i++
	}
	return i
}

// blockScalarEnd returns the end of the last line that adds to the value.
func (s source) blockScalarEnd(header int, value string) int {
	end := s.lineEnd(s.pastText(s.lineEnd(header), value))
	visible := strings.TrimRight(value, " \t\n")
	blankLines := strings.Count(strings.TrimSuffix(value[len(visible):], "\n"), "\n")
	if visible == "" && value != "" {
		blankLines++
	}
	for range blankLines {
		end = s.lineEnd(s.nextLine(end))
	}
	return end
}
