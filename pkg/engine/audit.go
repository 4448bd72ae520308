package engine

import (
	"context"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// auditAll tries the Audit rules in what time is left, and adds their traces.
func (c *call) auditAll(enforced guarded, traces map[*run]*RuleTrace) {
	audits := slices.DeleteFunc(slices.Clone(c.runs), func(r *run) bool { return r.plan == nil || !r.Audits() })
	if len(audits) == 0 {
		return
	}
	ctx, cancel := c.clock.untilStop(c.ctx)
	defer cancel()
	c.ctx = ctx
	c.clock.share(len(audits))
	for _, r := range audits {
		traces[r] = c.audit(r, enforced)
	}
}

// audit tries a rule where no other rule sees its edits: on the settled object
// and, if it has nothing to do there, at its own turn, before later rules filled
// in what it would have.
func (c *call) audit(r *run, enforced guarded) *RuleTrace {
	defer c.containPanic(r)
	paths := c.try(r, enforced)
	later := slices.IndexFunc(c.changes, func(ch change) bool { return ch.pass == 1 && rule.RunOrder(ch.run.Rule, r.Rule) > 0 })
	if paths == nil && r.failure == nil && later >= 0 {
		// As for an enforced rule, a failure that the settled object cures is none.
		paths = c.try(&run{Rule: r.Rule, plan: r.plan}, c.guard(c.changes[later].before, nil))
	}
	if paths == nil {
		return nil
	}
	if !c.mayQuote() {
		for i, path := range paths {
			paths[i] = redactPath(r, path)
		}
	}
	trace := newTrace(paths, nil)
	trace.Outcome = Audited
	return trace
}

// try returns what the rule would change in base, once it has been judged as an enforced rule is.
func (c *call) try(r *run, base guarded) []fieldpath.Path {
	c.clock.startSearch()
	for {
		r.overridden = nil
		ch := c.apply(r, base.settled)
		if ch.after == base.settled {
			return nil
		}
		if c.isBloated(ch.after) {
			r.failure = errGrowth
			return nil
		}
		edited, changes := c.adjust(ch.after, []change{ch})
		verdict := c.judge(edited, append(slices.Clip(base.drafts), base.settled), changes)
		switch {
		case c.ctx.Err() != nil:
			r.failure = context.Cause(c.ctx)
			return nil
		case verdict.late != nil:
			r.failure = errOutOfTime
			return nil
		case verdict.problems != nil:
			r.failure = &verdict.problems[0]
			return nil
		case !verdict.stoodBack:
			return new(merge.Locator).Leaves(r.plan.Version.Type, base.kept, verdict.kept)
		}
	}
}
