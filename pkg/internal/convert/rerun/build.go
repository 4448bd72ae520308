package rerun

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// builder makes up the values of one trial.
type builder struct {
	*dice
	// heedRead and heedWritten are the chances that a value is as its hints ask. A test of
	// what no rule writes has the same outcome in every pass, so little is gained by failing it.
	heedRead, heedWritten float64
	// room is how many more values may be made. Lists within lists would otherwise grow exponentially.
	room int
	// unnamed counts the levels below the last place that a rule names.
	unnamed int
}

const (
	mostValues = 1000
	mostItems  = 40
	// mostUnnamed is enough for the names of a container's ports, if a rule reads only the list of containers.
	mostUnnamed = 3
)

// wish is what the hints of a place ask of one value.
type wish struct {
	// isAbsent and isPresent are both false if it does not matter.
	isAbsent, isPresent bool
	// test is one that the value is to pass, or nil.
	test *hint
}

func (b *builder) wish(p *place) wish {
	if p.holdsAppContainers() {
		return wish{isPresent: true}
	}
	if len(p.hints) == 0 {
		return wish{}
	}
	heed := b.heedRead
	if p.isWritten {
		heed = b.heedWritten
	}
	holds := func(h hint) bool {
		if h.aim == either {
			return b.chance(0.5)
		}
		return h.isNeeded || (h.aim == pass) == b.chance(heed)
	}

	h := pick(b.dice, p.hints)
	if h.sample == nil && !holds(h) {
		return wish{isAbsent: true}
	}
	isPresent := h.sample == nil
	if isPresent {
		tests := slices.DeleteFunc(slices.Clone(p.hints), func(h hint) bool { return h.sample == nil })
		if len(tests) == 0 {
			return wish{isPresent: true}
		}
		h = pick(b.dice, tests)
	}
	if holds(h) && (p.isRead || b.chance(0.5)) {
		return wish{isPresent: true, test: &h}
	}
	return wish{isPresent: isPresent}
}

// optional returns a value for a place, or nil.
func (b *builder) optional(p *place) *jsontree.Node {
	w := b.wish(p)
	if w.isAbsent || b.room <= 0 {
		return nil
	}
	// What is only written is mostly absent, since that is when a rule has the most to do.
	chance := 0.2
	if p.isRead {
		chance = 0.6
	}
	isWanted := w.isPresent || b.chance(chance)
	if !isWanted && p.fields == nil && p.each == nil {
		return nil
	}
	// A collection is there in any case if something in it must be.
	value := b.value(p, w)
	if !isWanted && kubeschema.IsZero(value) {
		return nil
	}
	return value
}

func (b *builder) value(p *place, w wish) *jsontree.Node {
	b.room--
	switch {
	case p.isMap():
		return b.object(p)
	case p.isList():
		return b.list(p)
	default:
		return b.scalar(p, w.test)
	}
}

// required returns a value for a place that cannot be absent.
func (b *builder) required(p *place) *jsontree.Node { return b.value(p, b.wish(p)) }

// unnamedValue returns a value that no rule names, though one may read it as a part of another.
func (b *builder) unnamedValue(p *place) *jsontree.Node {
	b.unnamed++
	defer func() { b.unnamed-- }()
	return b.required(p)
}

func (b *builder) list(p *place) *jsontree.Node {
	length := 1 + b.IntN(2)
	switch {
	case p.lengths != nil && b.chance(0.7):
		length = min(mostItems, pick(b.dice, p.lengths)+b.IntN(3)-1)
	case !p.isRead && b.chance(0.6), b.unnamed >= mostUnnamed:
		length = 0
	case b.chance(0.15):
		length = 3
	}
	if p.holdsAppContainers() {
		length = max(1, length)
	}

	var items []*jsontree.Node
	identities := sets.New[string]()
	for ; length > 0 && b.room > 0; length-- {
		item := b.item(p)
		if identity := p.t.Identity; identity != nil {
			if identities.Has(identity.Of(item)) {
				continue
			}
			identities.Insert(identity.Of(item))
		}
		items = append(items, item)
	}
	return jsontree.NewArray(items...)
}

// item returns one with all the fields of its identity.
func (b *builder) item(list *place) *jsontree.Node {
	p := list.each
	var item *jsontree.Node
	if p == nil {
		p = list.child(list.t.Item(), "")
		item = b.unnamedValue(p)
	} else {
		item = b.required(p)
	}
	var required [][]string
	if list.t.Identity != nil {
		for _, key := range list.t.Identity.Keys {
			if !key.Optional && key.Default == "" {
				required = append(required, key.Path)
			}
		}
	}
	if p.t.IsContainer() {
		required = append(required, []string{"image"})
	}
	for _, keys := range required {
		if item.Get(keys...) == nil {
			item = item.Put(keys, b.required(p.peek(keys)))
		}
	}
	return item
}

// peek is below without a mark on the tree, which must be the same for every trial.
func (p *place) peek(keys []string) *place {
	for _, key := range keys {
		if known := p.byKey[key]; known != nil {
			p = known
		} else {
			p = p.child(p.t.Child(key), key)
		}
	}
	return p
}

func (b *builder) object(p *place) *jsontree.Node {
	object := jsontree.NewObject()
	add := func(key string, value *jsontree.Node) {
		hasRival := slices.ContainsFunc(p.t.Rivals(key), func(rival string) bool { return object.Get(rival) != nil })
		if value != nil && !hasRival && object.Get(key) == nil {
			object = object.With(jsontree.Member{Key: key, Value: value})
		}
	}
	// The first of the fields that exclude each other wins, so each must be the first in some trials.
	first := b.IntN(max(1, len(p.fields)))
	for i := range p.fields {
		field := p.fields[(first+i)%len(p.fields)]
		add(field.key, b.optional(field))
	}

	isReadWhole := p.each != nil || p.entry != nil || p.fields == nil
	if !isReadWhole || b.unnamed >= mostUnnamed {
		return object
	}
	for range b.IntN(3) {
		key := b.otherKey(p)
		switch {
		case key == "" || p.byKey[key] != nil:
			continue
		case p.entry != nil && p.t.Shape != kubeschema.Struct:
			add(key, b.required(p.entry))
		default:
			add(key, b.unnamedValue(p.peek([]string{key})))
		}
	}
	return object
}

// otherKey returns a key that a map may have, or "".
func (b *builder) otherKey(p *place) string {
	switch {
	case p.t.Shape == kubeschema.Struct && len(p.t.Fields) > 0:
		return pick(b.dice, slices.Sorted(maps.Keys(p.t.Fields)))
	case p.t.Shape == kubeschema.Struct:
		return ""
	case p.each != nil:
		if test := b.wish(p.each).test; test != nil {
			return test.sample(b.dice).Text()
		}
	}
	if p.t.Child("").Shape == kubeschema.Quantity {
		return pick(b.dice, []string{"cpu", "memory"})
	}
	return pick(b.dice, words)
}
