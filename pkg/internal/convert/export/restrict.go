package export

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// site is a place in an object: what an update may do there, and what rules may.
type site struct {
	freeze *kubeschema.Freeze
	policy kubeschema.Policy
	t      *kubeschema.Type
	reach  *reach
	// leaf is set if an empty map here means something, as emptyDir does.
	leaf bool
	// top is set while the site is in no list, and path then leads to it from there.
	top  *edit
	path []string
}

// edit is one value in the three objects that a guard looks at.
type edit struct{ sent, mutated, stored value }

func (e edit) get(keys ...string) edit {
	return edit{e.sent.get(keys...), e.mutated.get(keys...), e.stored.get(keys...)}
}

func (e edit) at(key value) edit { return edit{e.sent.at(key), e.mutated.at(key), e.stored.at(key)} }

// letEdit names the three values, for code that uses each many times.
func (c *compiler) letEdit(e edit, body func(edit) value) value {
	return c.let("sent", e.sent, func(sent value) value {
		return c.let("mutated", e.mutated, func(mutated value) value {
			return c.let("stored", e.stored, func(stored value) value { return body(edit{sent, mutated, stored}) })
		})
	})
}

// guarded reports whether the rules can reach anything at the site that is not free to change.
func (s site) guarded() bool {
	switch {
	case s.reach == nil:
		return false
	case s.policy != kubeschema.Mutable || s.reach.has(ignored):
		return true
	case s.freeze == nil || s.freeze.Fields == nil:
		return false
	case s.t.Shape == kubeschema.List:
		return s.item().guarded()
	}
	return slices.ContainsFunc(s.keys(), func(key string) bool { return s.enter(key).guarded() })
}

func (s site) item() site {
	return site{freeze: s.freeze, policy: s.policy, t: s.t.Item(), reach: s.reach.item()}
}

// keys are those that need code of their own. One that ends in * stands for many.
func (s site) keys() []string {
	keys := s.reach.keys()
	if s.reach.open() {
		if keys = append(keys, fieldNames(s.t)...); s.freeze != nil {
			keys = slices.AppendSeq(keys, maps.Keys(s.freeze.Fields))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// enter takes it that the field's condition, if it has one, holds.
func (s site) enter(key string) site {
	field := s.t.Fields[key]
	below := site{
		freeze: s.freeze.Field(key), policy: s.policy, t: s.t.Child(key), reach: s.reach.field(key),
		leaf: field == nil || !field.OmitsZero && !field.Defaulted,
		top:  s.top, path: slices.Concat(s.path, []string{key}),
	}
	if below.freeze != nil && below.freeze.Policy != kubeschema.Inherit {
		below.policy = below.freeze.Policy
	}
	return below
}

// restrict is guard.Write.restrict.
func (c *compiler) restrict(s site, e edit) value {
	if !s.guarded() || c.tooDeep(nil) {
		return e.mutated
	}
	if s.reach.has(ignored) {
		return e.sent
	}
	if s.top == nil || len(s.path) == 0 || s.reach.shape(s.t) < kubeschema.List {
		return c.restrictHere(s, e)
	}
	defer func(outer scope) { c.scope = outer }(c.scope)
	c.scope = scope{}
	comment := fmt.Sprintf("%s as sent, with the edits that are allowed or already stored.", fieldpath.Of(s.path...))
	return c.hoist("allowed_"+s.path[len(s.path)-1], comment, c.restrictHere(s, s.top.get(s.path...)))
}

func (c *compiler) restrictHere(s site, e edit) value {
	shape := s.reach.shape(s.t)
	if (shape == kubeschema.Struct || shape == kubeschema.Map) && !s.reach.open() && s.policy != kubeschema.SetOnce {
		return c.restrictFields(s, e)
	}
	return c.letEdit(e, func(e edit) value {
		var kept value
		switch {
		case shape == kubeschema.Struct || shape == kubeschema.Map:
			kept = c.restrictFields(s, e)
		case shape == kubeschema.List && s.t.Identity != nil:
			kept = c.restrictKeyedItems(s, e)
			if s.policy == kubeschema.Frozen && s.freeze == nil {
				// Most updates leave most lists alone, and the general answer is costly.
				kept = choose(equal(e.sent, e.stored), e.sent, kept)
			}
		case shape == kubeschema.List:
			kept = c.restrictItems(s, e)
		case shape == kubeschema.Any && s.reach.open():
			c.refuse(nil, "the rule removes or computes a value with no schema, in a part of %s that is guarded on update; give the CRD with --crd", c.kind)
			return e.mutated
		default:
			return choose(or(equal(e.mutated, e.stored), allowed(s.policy, e), c.sameIfWritten(s, e)), e.mutated, e.sent)
		}
		return choose(or(equal(e.mutated, e.sent), equal(e.mutated, e.stored), allowed(s.policy, e)), e.mutated, kept)
	})
}

// sameIfWritten tests whether an edit that is not equal to what is stored comes to the same.
func (c *compiler) sameIfWritten(s site, e edit) value {
	if !s.reach.has(^(cleared | removed)) && s.reach.items == nil {
		return no
	}
	return c.sameLoosely(s.t, s.reach, e.mutated, e.stored)
}

func allowed(policy kubeschema.Policy, e edit) value {
	switch policy {
	case kubeschema.SetOnce:
		return e.stored.isNull()
	case kubeschema.SetOrLower:
		return and(not(e.mutated.isNull()), or(e.stored.isNull(), code("%s <= %s", e.mutated, e.stored)))
	case kubeschema.IfRequested:
		return not(equal(e.sent, e.stored))
	default:
		return no
	}
}

func (c *compiler) restrictField(s site, key string, e edit) value {
	below := s.enter(key)
	kept := c.restrict(below, e)
	if below.freeze != nil && below.freeze.While != nil {
		free, while := below, below.freeze.While
		free.policy = below.freeze.Otherwise
		holds := equal(named(code("string(%s)", c.text(stored, while.Path...)).text), quote(while.Value))
		if while.Not {
			holds = not(holds)
		}
		kept = choose(holds, kept, c.restrict(free, e))
	}
	if zero := zeroOf(s.t, key); zero != null && below.reach.has(zeroed|rewritten|shrunk) && below.guarded() {
		return choose(and(equal(e.mutated, zero), e.stored.isNull()), choose(e.sent.isNull(), null, e.mutated), kept)
	}
	return kept
}

func (c *compiler) restrictFields(s site, e edit) value {
	const few = 4
	keys, free := s.keys(), s.policy == kubeschema.Mutable
	var all value
	if s.reach.open() || len(keys) > few && !free {
		all = c.restrictEveryField(s, e)
	} else {
		var entries []entry
		for _, key := range keys {
			if !free || s.enter(key).guarded() {
				entries = append(entries, entry{key, c.restrictField(s, key, e.get(key))})
			}
		}
		if all = e.sent; free {
			all = e.mutated
		}
		all = all.with(entries...)
	}
	if !s.reach.has(fresh|cleared|rewritten) && s.t.Shape != kubeschema.Any {
		// The rules neither add nor remove this map.
		return choose(e.mutated.isNull(), e.sent, all)
	}
	return c.let("kept", all, func(all value) value {
		none := code("%s.size() == 0", all)
		needed := not(e.sent.isNull())
		if s.leaf {
			needed = or(needed, and(equal(e.stored, emptyMap), not(e.mutated.isNull())))
		}
		kept := choose(and(none, not(needed)), null, all)
		if free {
			return choose(and(none, code("%s.size() == 0", e.mutated.or(emptyMap))), e.mutated, kept)
		}
		return kept
	})
}

func (c *compiler) restrictEveryField(s site, e edit) value {
	if s.reach.open() {
		s.top = nil // The fields that share code could not, if each were a variable.
	}
	return withoutNullEntries(c.mapKeys(e.sent, e.mutated, func(key value) value {
		kept := c.letEdit(e.at(key), func(e edit) value {
			other := site{policy: s.policy, t: s.t.Elem, reach: s.reach.field("*")}
			if other.t == nil || other.t.Shape == kubeschema.Any && s.t.Shape == kubeschema.Struct {
				other.t = &kubeschema.Type{Shape: kubeschema.String}
			}
			var cases []entry
			otherwise := c.restrict(other, e)
			for _, name := range s.keys() {
				if prefix, ok := strings.CutSuffix(name, "*"); ok && s.freeze != nil && s.freeze.Fields[name] != nil {
					otherwise = choose(code("%s.startsWith(%s)", key, quote(prefix)), c.restrictField(s, name, e), otherwise)
				} else {
					cases = append(cases, entry{name, c.restrictField(s, name, e)})
				}
			}
			return dispatch(key, cases, otherwise)
		})
		return code("{%s: %s}", key, kept.dyn())
	}))
}
