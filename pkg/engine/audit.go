package engine

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/validity"
)

// audit tries a rule where no other rule sees its edits: on the settled object
// and, if it has nothing to do there, at its own turn, before later rules filled
// in what it would have.
func (c *call) audit(r *run, enforced guarded) (*RuleTrace, error) {
	paths, err := c.try(r, enforced)
	later := slices.IndexFunc(c.changes, func(ch change) bool { return ch.pass == 1 && rule.RunOrder(ch.run.Rule, r.Rule) > 0 })
	if paths == nil && err == nil && r.failure == nil && later >= 0 {
		var atTurn guarded
		if atTurn, err = c.guard(c.changes[later].before, nil); err == nil {
			// As for an enforced rule, a failure that the settled object cures is none.
			paths, err = c.try(&run{Rule: r.Rule, plan: r.plan}, atTurn)
		}
	}
	if paths == nil {
		return nil, err
	}
	trace := newTrace(paths, nil)
	trace.Outcome = Audited
	return trace, nil
}

// try returns what the rule would change in base, once it has been judged as an enforced rule is.
func (c *call) try(r *run, base guarded) ([]fieldpath.Path, error) {
	for {
		r.overridden = nil
		edited := c.apply(r, base.settled)
		if edited == base.settled {
			return nil, nil
		}
		own := []change{{run: r, before: base.settled, after: edited, defaults: c.defaults}}
		for _, write := range c.checks() {
			for _, adjustment := range validity.Adjustments {
				edited = adjustment(write, edited)
			}
		}
		verdict, err := c.judge(edited, append(slices.Clip(base.drafts), base.settled), own)
		switch {
		case err != nil || c.ctx.Err() != nil:
			return nil, err
		case verdict.problems != nil:
			r.failure = verdict.problems[0]
			return nil, nil
		case !verdict.stoodBack:
			return new(merge.Locator).Leaves(r.plan.Version.Type, base.kept, verdict.kept), nil
		}
	}
}
