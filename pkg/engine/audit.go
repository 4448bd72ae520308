package engine

import (
	"context"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// auditAll tries the rules in Audit mode in what time is left, and adds their traces.
func (c *call) auditAll(enforced guarded, traces map[*candidate]*RuleTrace) {
	audits := slices.DeleteFunc(slices.Clone(c.candidates), func(r *candidate) bool { return r.plan == nil || !r.Audits() })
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

// audit returns the trace of what a rule would change, or nil if that is nothing. No other rule sees its edits.
func (c *call) audit(r *candidate, enforced guarded) *RuleTrace {
	defer c.containPanic(r)
	paths := c.try(r, enforced)
	if paths == nil && r.failure == nil {
		paths = c.tryAtOwnTurn(r, enforced)
	}
	if paths == nil {
		return nil
	}
	if redact, needed := c.redactorForClient(r); needed {
		for i, path := range paths {
			paths[i] = redact.path(path)
		}
	}
	trace := newTrace(paths, nil)
	trace.Outcome = Audited
	return trace
}

// tryAtOwnTurn is for a rule that finds nothing to do in the enforced rules' result. If it were
// enforced it might still have had, before later rules filled in what it would have written.
func (c *call) tryAtOwnTurn(r *candidate, enforced guarded) []fieldpath.Path {
	next := slices.IndexFunc(c.changes, func(ch change) bool { return ch.pass == 1 && rule.RunOrder(ch.rule.Rule, r.Rule) > 0 })
	if next < 0 {
		return nil
	}
	// A failure here is not reported. An enforced rule would get over it in the next pass, as this one has.
	return c.try(r.fresh(), c.guard(c.changes[next].before, enforced.baseline))
}

// try returns the paths that a rule would change in base, once it has been judged as an enforced rule is.
func (c *call) try(r *candidate, base guarded) []fieldpath.Path {
	c.clock.startSearch()
	for {
		r.overridden = nil
		ch := c.giveTurn(r, base.mutated)
		if ch.after == ch.before {
			return nil
		}
		if c.isTooLarge(ch.after) {
			r.failure = errGrowth
			return nil
		}
		mutated, changes := c.adjust(ch.after, []change{ch})
		baseline := c.baseline(mutated, slices.Concat(c.changes, changes))
		verdict := c.judge(mutated, baseline, changes)
		switch {
		case c.ctx.Err() != nil:
			r.failure = context.Cause(c.ctx)
			return nil
		case verdict.slowRule != nil:
			r.failure = errOutOfTime
			return nil
		case verdict.problems != nil:
			r.failure = &verdict.problems[0]
			return nil
		case verdict.faultyDefaults != nil:
			c.standBack(verdict.faultyDefaults)
		default:
			return new(merge.Locator).Leaves(r.plan.Version.Type, base.kept, verdict.result.kept)
		}
	}
}
