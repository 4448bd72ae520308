package export

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// draftPasses is how many passes the guards look back on. Each draft costs a copy of their code.
const draftPasses = 2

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

func (p *program) drafts(all *reach) (drafts []draft) {
	for _, t := range p.turns {
		mine, theirs := &reach{}, &reach{}
		for i, a := range p.accesses {
			for j, b := range p.accesses {
				follows := t.pass > 1 && j != i || j < i && b.rule != a.rule
				if a.rule == t.rule && follows && (a.undoes || b.undoes) && a.writes.overlaps(b.writes) {
					mine.add(a.writes)
					theirs.add(b.writes)
				}
			}
		}
		if t.pass <= draftPasses && mine.overlaps(theirs) {
			drafts = append(drafts, draft{t, all.where(mine, theirs)})
		}
	}
	return drafts
}

// where returns the reach, with all that a and b do not both touch ignored.
func (r *reach) where(a, b *reach) *reach {
	switch {
	case r == nil:
		return nil
	case !a.overlaps(b):
		return &reach{effects: ignored}
	case r.whole() || a.whole() || b.whole():
		return r
	}
	part := &reach{effects: r.effects, items: r.items.where(a.items, b.items)}
	for key, field := range r.fields {
		*part.enter(key) = *field.where(a.fields[key], b.fields[key])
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
			idle = or(idle, c.controlled())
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
