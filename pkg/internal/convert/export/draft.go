package export

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// turn is one rule in one pass, with the object before and after it.
type turn struct {
	rule          *rule.Rule
	pass          int
	before, after value
}

// draft is one of guard.Write.Drafts: a turn in which a rule may undo another's
// edit, with the part of the object where it may.
type draft struct {
	turn
	reach *reach
}

// drafts keeps to the turns that can matter, since each costs a copy of the guards'
// code: a rule meets the edits of earlier rules in pass 1, and of later steps in pass 2.
func (p *program) drafts(all *reach) (drafts []draft) {
	for _, t := range p.turns {
		contested := &reach{}
		for i, a := range p.accesses {
			for j, b := range p.accesses {
				if a.rule == t.rule && (t.pass == 1 && j < i && b.rule != a.rule || t.pass == 2 && j > i && a.undoes) {
					contested.add(contest(a.writes, b.writes, a.undoes))
				}
			}
		}
		if contested.fields != nil {
			drafts = append(drafts, draft{t, all.within(contested)})
		}
	}
	return drafts
}

// contest returns the places where one step may undo what an earlier one did.
func contest(later, earlier *reach, undoes bool) *reach {
	found := &reach{}
	if later == nil || earlier == nil || later.ids != nil && earlier.ids != nil && !slices.ContainsFunc(later.ids, earlier.hasID) {
		return found
	}
	const loses = cleared | shrunk
	overwrites := later.has(rewritten) || earlier.has(rewritten) || later.has(written) && later.fields == nil && later.items == nil
	edited := earlier.writes() || earlier.fields != nil || earlier.items != nil
	if later.has(loses) && edited || undoes && overwrites && earlier.writes() || earlier.has(loses) && later.writes() {
		return &reach{effects: entangled}
	}
	for key, field := range later.fields {
		if part := contest(field, earlier.fields[key], undoes); !part.empty() {
			found.enter(key).add(part)
		}
	}
	if part := contest(later.items, earlier.items, undoes); !part.empty() {
		if found.items = part; earlier.has(grown) {
			found.effects = entangled // A new item is kept whole or not at all.
		}
	}
	return found
}

func (r *reach) empty() bool          { return r.effects == 0 && r.fields == nil && r.items == nil }
func (r *reach) hasID(id string) bool { return slices.Contains(r.ids, id) }

// writes reports whether anything may be written to the value or below it.
func (r *reach) writes() bool {
	return r != nil && (r.has(written) || r.items.writes() || slices.ContainsFunc(r.keys(), func(key string) bool { return r.fields[key].writes() }))
}

// within returns the reach with all but some places ignored.
func (r *reach) within(places *reach) *reach {
	switch {
	case r == nil || places.has(entangled):
		return r
	case places == nil:
		return &reach{effects: ignored}
	}
	part := &reach{effects: r.effects, items: r.items.within(places.items)}
	for key, field := range r.fields {
		*part.enter(key) = *field.within(places.fields[key])
	}
	return part
}

// restrictAt is guard.Write.restrictAt, for a site whose reach and top are not yet set.
func (c *compiler) restrictAt(s site, r *reach, mutated value) value {
	kept := sent
	restrict := func(r *reach, mutated value) value {
		s.reach, s.top = r.field(s.path...), &edit{kept, mutated, stored.known()}
		return c.restrict(s, s.top.get(s.path...))
	}
	for _, d := range c.drafts {
		if s.reach = d.reach.field(s.path...); !s.judges() {
			continue
		}
		idle := or(equal(d.before, d.after), equal(d.before, sent))
		if c.template(r) != nil {
			idle = or(idle, c.keepsTemplate())
		}
		restored := choose(idle, kept, put(kept, s.path, restrict(d.reach, d.before)))
		kept = c.hoist("stored_before_"+d.rule.Name, "With the stored edits that rule "+d.rule.Name+" may undo.", restored).known()
	}
	return restrict(r, mutated)
}

// judges is guarded, but for what is ignored.
func (s site) judges() bool {
	switch {
	case !s.guarded() || s.reach.has(ignored):
		return false
	case s.reach.whole():
		return true
	default:
		return s.item().judges() || slices.ContainsFunc(s.keys(), func(key string) bool { return s.enter(key).judges() })
	}
}
