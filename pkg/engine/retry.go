package engine

import (
	"errors"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// retryDropped gives another try to each rule that may have failed only because of
// a rule that has failed too: among its edits, or for want of the time that it took.
func (c *call) retryDropped(outcome guarded) (guarded, error) {
	for waiting := c.retryOrder((*run).metFailedRule); len(waiting) > 0; {
		dropped := len(c.dropOrder)
		for _, r := range waiting {
			var err error
			if outcome, err = c.retry(r, outcome); err != nil {
				return guarded{}, err
			}
		}
		if len(c.dropOrder) == dropped {
			break
		}
		// The rules that are still dropped may have lacked only what those write that are back.
		waiting = c.retryOrder(func(r *run) bool { return !isCostly(r.failure) || r.metFailedRule() })
	}
	return outcome, nil
}

// retryOrder returns the dropped rules that pass a test. Those that ran out of time may well do
// so again, and come last: first the ones that would deny, and then the ones that had the least time.
func (c *call) retryOrder(test func(*run) bool) []*run {
	var quick, denying, others []*run
	for _, r := range c.dropOrder {
		switch {
		case !test(r):
		case !errors.Is(r.failure, errOutOfTime):
			quick = append(quick, r)
		case r.Denies():
			denying = append(denying, r)
		default:
			others = append(others, r)
		}
	}
	slices.Reverse(denying)
	slices.Reverse(others)
	return slices.Concat(quick, denying, others)
}

// retry returns the outcome with a dropped rule back in or, if any rule is then dropped, the earlier one.
func (c *call) retry(r *run, earlier guarded) (guarded, error) {
	before := c.progress()
	r.failure, r.dropped, c.standingBack = nil, false, nil
	c.dropOrder = slices.DeleteFunc(c.dropOrder, func(other *run) bool { return other == r })
	outcome, err := c.converge()
	if err != nil || len(c.dropOrder) < len(before.dropOrder) {
		return outcome, err
	}
	c.resume(before)
	return earlier, nil
}

func (r *run) metFailedRule() bool {
	return slices.ContainsFunc(r.among, func(other *run) bool { return other.failure != nil })
}

// progress is what an attempt changes in a call, as it stood at one time.
type progress struct {
	runs         []*run
	states       []run
	changes      []change
	dropOrder    []*run
	standingBack map[*rule.Step]*fieldpath.Index[*standBack]
}

// progress keeps standingBack itself, since a retry starts with a new one.
func (c *call) progress() progress {
	p := progress{runs: slices.Clone(c.runs), changes: slices.Clone(c.changes), dropOrder: slices.Clone(c.dropOrder), standingBack: c.standingBack}
	for _, r := range c.runs {
		p.states = append(p.states, *r)
	}
	return p
}

func (c *call) resume(p progress) {
	c.runs, c.changes, c.dropOrder, c.standingBack = p.runs, p.changes, p.dropOrder, p.standingBack
	for i, r := range c.runs {
		*r = p.states[i]
	}
}

// recallDefault looks for a default that stood back only because of another which
// then stood back too. It reports whether it found one, so that the rules must run again.
func (c *call) recallDefault(settled *jsontree.Node) bool {
	if c.standingBack == nil {
		return false
	}
	var leftOut []*standBack
	for _, r := range c.runs {
		if r.plan == nil {
			continue
		}
		for _, step := range r.plan.Steps {
			leftOut = append(leftOut, c.leftOutBy(step)...)
		}
	}
	if len(leftOut) < 2 {
		return false
	}
	known := validity.SetOf(c.problems(settled))
	for _, s := range leftOut {
		if s.reconsidered || c.recalls == maxSuspects || c.clock.searchIsOver() {
			continue
		}
		s.reconsidered = true
		c.recalls++
		withIt := merge.Revert(c.objectType(), s.written, settled, []fieldpath.Path{s.path})
		if withIt != settled && known.HasAll(validity.SetOf(c.problems(withIt))) {
			s.recalled = true
			return true
		}
	}
	return false
}
