package engine

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/validity"
)

// retryDropped gives another try to each rule that may have failed only because
// of the edits of a rule that has failed too.
func (c *call) retryDropped(outcome guarded) (guarded, error) {
	waiting := slices.DeleteFunc(slices.Clone(c.dropOrder), func(r *run) bool { return !r.metFailedRule() })
	for len(waiting) > 0 {
		r := waiting[0]
		waiting = waiting[1:]
		before := c.progress()
		r.failure, r.dropped, c.standingBack = nil, false, nil
		c.dropOrder = slices.DeleteFunc(c.dropOrder, func(other *run) bool { return other == r })
		retried, err := c.converge()
		if err != nil {
			return guarded{}, err
		}
		if len(c.dropOrder) >= len(before.dropOrder) {
			c.resume(before)
			continue
		}
		// The rules that are still dropped may have lacked only what this one writes.
		outcome = retried
		waiting = slices.DeleteFunc(slices.Clone(c.dropOrder), func(r *run) bool { return isCostly(r.failure) && !r.metFailedRule() })
	}
	return outcome, nil
}

// metFailedRule reports whether a rule was dropped among edits that are no longer in.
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
		if s.reconsidered || c.recalls == maxSuspects {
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
