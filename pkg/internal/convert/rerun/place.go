package rerun

import (
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// place is a value that the rules read or write, with all that they suggest about it. The
// places of an object form a tree, in which one place stands for all the items of a list.
type place struct {
	t *kubeschema.Type
	// key is that of the map entry, or "" if the place is none.
	key string
	// isOutside is set in what the cluster or a registry supplies, rather than the request.
	isOutside bool
	// isRead is set if more than a write has named the place.
	isRead    bool
	isWritten bool

	// fields are the entries that the rules name, in the order that they do.
	fields []*place
	byKey  map[string]*place
	// each is what a loop sees: the items of a list, or the keys of a map.
	each *place
	// entry stands for the values of a map whose keys the rules do not name.
	entry *place
	// parsed is the JSON or YAML that a string holds.
	parsed *place

	hints []hint
	// lengths are those that the rules compare the value's size with.
	lengths []int
	// reading is what an expression converts the value to.
	reading reading
}

// reading is a conversion that only some strings survive.
type reading uint8

const (
	asText reading = iota
	asNumber
	asQuantity
	asBool
	asImage
)

// aim says how a test must come out for its rule to act.
type aim int8

const (
	fail   aim = -1
	either aim = 0
	pass   aim = 1
)

// hint is a test that a rule makes of a place, or a value that it writes there.
type hint struct {
	aim aim
	// sample gives a value that passes the test. It is nil if the test is for presence.
	sample func(*dice) *jsontree.Node
	// isPart is set if the test is about a part of the text, so that one value can pass several.
	isPart bool
	// isNeeded is set for a read that fails if the value is absent. Nothing is learnt from that.
	isNeeded bool
}

func (p *place) child(t *kubeschema.Type, key string) *place {
	return &place{t: t, key: key, isOutside: p.isOutside}
}

func (p *place) field(key string) *place {
	if known := p.byKey[key]; known != nil {
		return known
	}
	if p.byKey == nil {
		p.byKey = map[string]*place{}
	}
	field := p.child(p.t.Child(key), key)
	p.byKey[key] = field
	p.fields = append(p.fields, field)
	return field
}

func (p *place) below(keys ...string) *place {
	for _, key := range keys {
		p = p.field(key)
	}
	return p
}

// isMap reports whether the place is known to hold a map.
func (p *place) isMap() bool {
	return p.t.Shape == kubeschema.Map || p.t.Shape == kubeschema.Struct || p.t.Shape == kubeschema.Any && (p.fields != nil || p.entry != nil)
}

func (p *place) isList() bool {
	return p.t.Shape == kubeschema.List || p.t.Shape == kubeschema.Any && p.each != nil && !p.isMap()
}

// holdsAppContainers reports whether the place is the list that no pod is without.
func (p *place) holdsAppContainers() bool {
	return p.key == kubeschema.AppContainers && p.t.Item().IsContainer()
}

func (p *place) items() *place {
	if p.each == nil {
		p.each = p.child(p.t.Item(), "")
		p.each.isWritten = p.isWritten
	}
	return p.each
}

// values returns the place of the items of a list, or else of the values of a map.
func (p *place) values() *place {
	if p.isList() {
		return p.items()
	}
	if p.entry == nil {
		p.entry = p.child(p.t.Child(""), "")
	}
	return p.entry
}

func (p *place) contents() *place {
	if p.parsed == nil {
		p.parsed = p.child(kubeschema.Untyped, "")
	}
	return p.parsed
}

// follow returns the place that a path leads to, and notes what it takes for the path to lead anywhere.
func (p *place) follow(path fieldpath.Path) *place {
	for _, segment := range path {
		if !segment.Items() {
			p = p.field(segment.Key)
			continue
		}
		p.want(hint{aim: pass})
		p = p.items()
		for _, test := range segment.Tests {
			p.below(test.Field...).wantText(pass, test.Value)
		}
	}
	return p
}

func (p *place) want(h hint) {
	p.isRead = true
	p.hints = append(p.hints, h)
}

// wantOneOf notes a test that each of some values passes.
func (p *place) wantOneOf(a aim, values ...*jsontree.Node) {
	if len(values) > 0 {
		p.want(hint{aim: a, sample: func(d *dice) *jsontree.Node { return pick(d, values) }})
	}
}

// wantText is wantOneOf for values that selectors and paths have as text, whatever their type.
func (p *place) wantText(a aim, texts ...string) {
	var values []*jsontree.Node
	for _, text := range texts {
		value, err := jsontree.Parse([]byte(text))
		if isLiteral := p.t.Shape == kubeschema.Bool || p.t.Shape == kubeschema.Int; err != nil || !isLiteral {
			value = jsontree.NewString(text)
		}
		values = append(values, value)
	}
	p.wantOneOf(a, values...)
}

// wantGlobs notes a test that the texts which match one of some globs pass.
func (p *place) wantGlobs(a aim, globs []string) {
	if len(globs) > 0 {
		p.want(hint{aim: a, sample: func(d *dice) *jsontree.Node { return jsontree.NewString(d.matchingGlob(pick(d, globs))) }})
	}
}
