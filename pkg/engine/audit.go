package engine

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// audit tries a rule where no other rule sees its edits: on the settled object
// and, if it has nothing to do there, at its own turn, before later rules filled
// in what it would have.
func (c *call) audit(r *run, enforced guarded) *RuleTrace {
	paths := c.try(r, enforced)
	later := slices.IndexFunc(c.changes, func(ch change) bool { return ch.pass == 1 && rule.RunOrder(ch.run.Rule, r.Rule) > 0 })
	if paths == nil && r.failure == nil && later >= 0 {
		// As for an enforced rule, a failure that the settled object cures is none.
		paths = c.try(&run{Rule: r.Rule, plan: r.plan}, c.guard(c.changes[later].before, nil))
	}
	if paths == nil {
		return nil
	}
	trace := newTrace(paths, nil)
	trace.Outcome = Audited
	return trace
}

// try returns what the rule would change in base, once it has been judged as an enforced rule is.
func (c *call) try(r *run, base guarded) []fieldpath.Path {
	for c.ctx.Err() == nil {
		r.overridden = nil
		edited := c.apply(r, base.settled)
		if edited == base.settled {
			return nil
		}
		edited, changes := c.adjust(edited, []change{{run: r, before: base.settled, after: edited, defaults: c.defaults}})
		verdict := c.judge(edited, append(slices.Clip(base.drafts), base.settled), changes)
		if verdict.problems != nil {
			r.failure = verdict.problems[0]
			return nil
		}
		if !verdict.stoodBack {
			return new(merge.Locator).Leaves(r.plan.Version.Type, base.kept, verdict.kept)
		}
	}
	return nil
}
