package export

import (
	"maps"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// effect is a set of things that rules may do to a value.
type effect uint16

const (
	// written is a value that may be created or overwritten.
	written effect = 1 << iota
	// fresh is a value that may be written whole, and so lack the API server's defaults.
	fresh
	// zeroed is a value that may be left as one that the API server stores as absent.
	zeroed
	// cleared is a value that may be removed, or lose any part.
	cleared
	// rewritten is a value that may differ in any way.
	rewritten
	// grown and shrunk are lists that may gain and lose items.
	grown
	shrunk
	// entangled is a value that is read, or whose fields exclude each other.
	entangled
	// removed is a field, or a list of items, that a remove step names.
	removed
	// blank is a map or list that a fragment may write empty.
	blank
	// ignored is a value that a guard is to leave as sent, whatever the rules did.
	ignored
)

// reach is the part of an object that rules can touch. CEL cannot recurse, so
// the guards and the patch are unrolled along it. A nil reach touches nothing.
type reach struct {
	effects effect
	fields  map[string]*reach
	items   *reach
	// ids, if set, are the identities of the only items that one step writes.
	ids []string
}

func (r *reach) has(effects effect) bool { return r != nil && r.effects&effects != 0 }

// enter returns the reach of a field, or of the items if key is "", adding it if need be.
func (r *reach) enter(keys ...string) *reach {
	for _, key := range keys {
		if key == "" {
			if r.items == nil {
				r.items = &reach{}
			}
			r = r.items
			continue
		}
		if r.fields == nil {
			r.fields = map[string]*reach{}
		}
		if r.fields[key] == nil {
			r.fields[key] = &reach{}
		}
		r = r.fields[key]
	}
	return r
}

func (r *reach) add(other *reach) {
	r.effects |= other.effects
	for key, field := range other.fields {
		r.enter(key).add(field)
	}
	if other.items != nil {
		r.enter("").add(other.items)
	}
}

// addReads adds the parts of the object that a match or a step reads.
func (r *reach) addReads(reads rule.Reads) {
	for _, read := range reads {
		if read.Variable == celenv.Object {
			r.enter(keysOf(read.Path)...).effects |= entangled
		}
	}
}

func (r *reach) keys() []string {
	if r == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(r.fields))
}

// open reports whether fields that the reach does not name may differ.
func (r *reach) open() bool { return r.has(cleared | rewritten) }

func (r *reach) plus(effects effect) *reach {
	if effects == 0 {
		return r
	}
	var copied reach
	if r != nil {
		copied = *r
	}
	copied.effects |= effects
	return &copied
}

// field returns the reach below keys, with what it inherits.
func (r *reach) field(keys ...string) *reach {
	for _, key := range keys {
		if r == nil {
			return nil
		}
		r = r.fields[key].plus(r.effects & (cleared | rewritten))
	}
	return r
}

// anyField returns how an entry of a map may differ, whatever its key.
func (r *reach) anyField() *reach {
	all := r.field("*")
	for _, key := range r.keys() {
		merged := &reach{}
		merged.add(r.field(key))
		if all != nil {
			merged.add(all)
		}
		all = merged
	}
	return all
}

// item returns how an item of a list may differ from the one in its place as sent.
func (r *reach) item() *reach {
	switch {
	case r == nil:
		return nil
	case r.has(rewritten):
		return r.items.plus(rewritten)
	case r.items == nil:
		return nil
	case r.has(grown) && r.has(cleared|shrunk):
		return r.items.plus(cleared)
	default:
		return r.items
	}
}

// renames reports whether a step that works on an item may make it another.
func (r *reach) renames(identity *kubeschema.Identity) bool {
	return identity != nil && (len(identity.Keys) == 0 && r.has(written) ||
		slices.ContainsFunc(identity.Keys, func(key kubeschema.Key) bool { return r.field(key.Path...) != nil }))
}

// overlaps reports whether touching one can matter to the other.
func (r *reach) overlaps(other *reach) bool {
	if r == nil || other == nil {
		return false
	}
	if r.whole() || other.whole() || r.items.overlaps(other.items) {
		return true
	}
	return slices.ContainsFunc(r.keys(), func(key string) bool { return r.fields[key].overlaps(other.fields[key]) })
}

func (r *reach) whole() bool {
	return r.has(cleared|rewritten|grown|shrunk|entangled) || r.has(written) && r.fields == nil && r.items == nil
}

// shape is a type's shape or, where no schema says, the one that the rules assume.
func (r *reach) shape(t *kubeschema.Type) kubeschema.Shape {
	switch {
	case t.Shape != kubeschema.Any || r == nil:
		return t.Shape
	case r.fields != nil:
		return kubeschema.Map
	case r.items != nil || r.has(grown|shrunk):
		return kubeschema.List
	default:
		return kubeschema.Any
	}
}

// holds reports whether a value of the type can have one of these shapes in it.
func holds(t *kubeschema.Type, shapes ...kubeschema.Shape) bool {
	seen := map[*kubeschema.Type]bool{}
	var search func(*kubeschema.Type) bool
	search = func(t *kubeschema.Type) bool {
		if t == nil || seen[t] {
			return false
		}
		seen[t] = true
		for _, field := range t.Fields {
			if search(field.Type) {
				return true
			}
		}
		return slices.Contains(shapes, t.Shape) || search(t.Elem)
	}
	return search(t)
}

func fieldNames(t *kubeschema.Type) []string { return slices.Sorted(maps.Keys(t.Fields)) }
