package yamlread

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// aliasNodeCost is what a value counts against the alias budget, on top of its text.
const aliasNodeCost = 32

// converter turns the syntax of one document into its value.
type converter struct {
	source Source
	places map[*jsontree.Node]place
	// aliasBudget is how many more bytes aliases may expand to. The documents of a file share it.
	aliasBudget *int
	// depth is how many maps and lists are around the value in hand.
	depth int
	// alias is the outermost alias that is being expanded, if any.
	alias    *yaml.Node
	warnings []*Error
}

// warn records what kubectl accepts, though its author may have meant something else.
func (c *converter) warn(line int, format string, args ...any) {
	// The value that an alias stands for was converted at its anchor, and warned of there.
	if c.alias == nil {
		c.warnings = append(c.warnings, errorAt(line, format, args...))
	}
}

// value converts n, whose key or item is on the given line.
func (c *converter) value(n *yaml.Node, line int) (value *jsontree.Node, err *Error) {
	if err := c.charge(n); err != nil {
		return nil, err
	}
	if n.Kind == yaml.AliasNode {
		return c.expand(n, line)
	}
	c.depth++
	switch n.Kind {
	case yaml.MappingNode:
		value, err = c.mapping(n)
	case yaml.SequenceNode:
		value, err = c.sequence(n)
	default:
		value, err = scalar(n)
	}
	c.depth--
	c.places[value] = place{line, n}
	return value, err
}

// charge counts n against the limits: that of depth and, within an alias, the alias budget.
func (c *converter) charge(n *yaml.Node) *Error {
	if c.alias == nil {
		if c.depth > MaxDepth {
			return errorAt(n.Line, "maps and lists nest more than %d deep", MaxDepth)
		}
		return nil
	}
	if c.depth > MaxDepth {
		return errorAt(c.alias.Line, "alias *%s contains itself, or nests more than %d deep", c.alias.Value, MaxDepth)
	}
	*c.aliasBudget -= aliasNodeCost + len(n.Value)
	if *c.aliasBudget < 0 {
		return errorAt(c.alias.Line, "aliases expand to more than %d MiB plus %d times the size of the file", aliasAllowance>>20, aliasRatio)
	}
	return nil
}

func (c *converter) expand(alias *yaml.Node, line int) (*jsontree.Node, *Error) {
	if c.alias == nil {
		c.alias = alias
		defer func() { c.alias = nil }()
	}
	return c.value(alias.Alias, line)
}

func (c *converter) sequence(n *yaml.Node) (*jsontree.Node, *Error) {
	items := make([]*jsontree.Node, len(n.Content))
	for i, item := range n.Content {
		value, err := c.value(item, item.Line)
		if err != nil {
			return nil, err
		}
		items[i] = value
	}
	return jsontree.NewArray(items...), nil
}

// mapping takes entries from top to bottom, as kubectl does: a merge overrides
// the keys above it, and is overridden by those below. A key may be repeated,
// as Helm charts often do with a label, and then its last value counts.
func (c *converter) mapping(n *yaml.Node) (*jsontree.Node, *Error) {
	members := make([]jsontree.Member, 0, len(n.Content)/2)
	// own has the entries that are written in this map, and not merged into it.
	own := map[string]*jsontree.Node{}
	for pair := range slices.Chunk(n.Content, 2) {
		key := pair[0]
		value := pair[1]
		if IsMerge(key) {
			inherited, err := c.merge(value)
			if err != nil {
				return nil, err
			}
			members = append(members, inherited...)
			continue
		}
		member, err := c.member(key, value)
		if err != nil {
			return nil, err
		}
		if earlier := own[member.Key]; earlier != nil && !jsontree.Equal(earlier, member.Value) {
			earlierLine := c.source.linesBefore + c.places[earlier].line
			c.warn(key.Line, "duplicate key %q, which has another value on line %d", member.Key, earlierLine)
		}
		own[member.Key] = member.Value
		members = append(members, member)
	}
	if len(members) > len(own) {
		members = lastWins(members)
	}
	return jsontree.NewObject(members...), nil
}

func (c *converter) member(key, value *yaml.Node) (member jsontree.Member, err *Error) {
	member.Key, err = keyText(key)
	if err != nil {
		if key.Kind == yaml.MappingNode {
			// To YAML, {{ .Values.name }} is a map whose key is a map.
			err = cmp.Or(findTemplate(c.source.Text), err)
		}
		return member, err
	}
	if key.Style == 0 && strings.HasPrefix(key.Value, noBreakSpace) {
		c.warn(key.Line, "the key starts with a no-break space (U+00A0), which does not indent it; use plain spaces")
	}
	// A key counts against the limits as a value does.
	if key.Kind == yaml.AliasNode {
		_, err = c.expand(key, key.Line)
	} else {
		err = c.charge(key)
	}
	if err != nil {
		return member, err
	}
	member.Value, err = c.value(value, key.Line)
	return member, err
}

// merge returns the members that a << key brings in, the weakest first.
func (c *converter) merge(n *yaml.Node) ([]jsontree.Member, *Error) {
	value, err := c.value(n, n.Line)
	if err != nil {
		return nil, err
	}
	sources := []*jsontree.Node{value}
	if n.Kind == yaml.SequenceNode {
		sources = value.Items()
	}
	var members []jsontree.Member
	for _, source := range slices.Backward(sources) {
		if source.Kind() != jsontree.Object {
			return nil, errorAt(n.Line, "<< takes a map or a list of maps, not %s", source.Kind())
		}
		members = append(members, source.Members()...)
	}
	return members, nil
}

// lastWins gives each key its first position and its last value.
func lastWins(members []jsontree.Member) []jsontree.Member {
	position := make(map[string]int, len(members))
	distinct := members[:0]
	for _, member := range members {
		if i, seen := position[member.Key]; seen {
			distinct[i] = member
			continue
		}
		position[member.Key] = len(distinct)
		distinct = append(distinct, member)
	}
	return distinct
}

// IsMerge reports whether a key is <<, which merges other maps into its own.
func IsMerge(key *yaml.Node) bool {
	return key.Kind == yaml.ScalarNode && key.Value == "<<" && key.Tag == "!!merge"
}

// Value returns what a piece of a document's syntax reads as.
func Value(n *yaml.Node) *jsontree.Node {
	value, _ := newUnlimitedConverter(Source{}).value(n, n.Line)
	return value
}

// newUnlimitedConverter is for syntax that has been read once already, within the limits.
func newUnlimitedConverter(source Source) *converter {
	return &converter{source: source, aliasBudget: new(math.MaxInt), places: map[*jsontree.Node]place{}}
}
