package engine

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// drafts returns the object before and after each rule that may have undone an edit.
func (c *call) drafts() (drafts []*jsontree.Node) {
	for _, ch := range c.changes {
		if ch.replaced {
			drafts = append(drafts, ch.before, ch.after)
		}
	}
	return drafts
}

// draftsFrom returns the object after each rule in one more pass, over what the guards kept.
// An older rule may find work there that a newer one, now held back, had taken from it.
// If a rule runs out of time, it returns that rule instead.
func (c *call) draftsFrom(object *jsontree.Node) (drafts []*jsontree.Node, late *run) {
	for _, r := range c.runs {
		if !r.enforced() {
			continue
		}
		again := &run{Rule: r.Rule, plan: r.plan}
		edited := c.apply(again, object).after
		if errors.Is(again.failure, errOutOfTime) {
			return nil, r
		}
		if edited != object {
			drafts, object = append(drafts, edited), edited
		}
	}
	return drafts, nil
}

// objectType can be asked once a rule has matched the request.
func (c *call) objectType() *kubeschema.Type { return c.checks()[0].Version.Type }

// settle repeats the rules until a pass ends with the object that it began
// with. It returns nil if it must start again: a rule failed whose edits are
// already in, or a new label brought in rules that the index had left out.
func (c *call) settle() *jsontree.Node {
	c.startAttempt()
	object := c.sent
	for pass := 1; pass <= rule.MaxPasses; pass++ {
		start := object
		for _, r := range c.runs {
			if !r.enforced() {
				continue
			}
			ch := c.apply(r, object)
			if c.ctx.Err() != nil || r.failure != nil && c.failed(r) {
				return nil
			}
			if ch.after == object {
				continue
			}
			if ch.after.Get("metadata") != object.Get("metadata") && c.enlist(c.rules.Selected(c.kind, ch.after)) {
				return nil
			}
			ch.pass, r.hadEdits = pass, true
			c.changes, object = append(c.changes, ch), ch.after
		}
		if jsontree.Equal(start, object) {
			return object
		}
	}
	c.blameUnsettled()
	return nil
}

// startAttempt forgets what the rules did in the last attempt, and shares the time anew.
func (c *call) startAttempt() {
	c.changes = c.changes[:0]
	rules := 0
	for _, r := range c.runs {
		r.overridden = nil
		r.matched = r.matched && r.failure != nil
		if r.enforced() {
			rules++
		}
	}
	c.clock.share(rules)
}

// failed decides what becomes of a rule that has just failed, and reports whether the
// rules must run again without it. One that has no edits in gets another try in the next
// pass: a later rule may supply what it lacks, and a second call would then patch again.
func (c *call) failed(r *run) (again bool) {
	hasEditsIn := slices.ContainsFunc(c.changes, func(ch change) bool { return ch.run == r })
	if !hasEditsIn && !isCostly(r.failure) {
		return false
	}
	c.drop(r, r.failure)
	return r.hadEdits
}

// isCostly reports whether a failure is too dear to meet again without good reason.
func isCostly(failure error) bool {
	return errors.Is(failure, celenv.ErrCost) || errors.Is(failure, errOutOfTime) || errors.Is(failure, errPanic)
}

var errUnsettled = fmt.Errorf("it does not settle: still changing after %d passes", rule.MaxPasses)

// blameUnsettled fails the rules whose edits in the last pass are new. Rules
// that only overwrite each other make the same edits every time, and are spared.
func (c *call) blameUnsettled() {
	previous := map[*run][]byte{}
	var active, moving []change
	for _, ch := range c.changes {
		if ch.pass < rule.MaxPasses-1 || jsontree.Equal(ch.before, ch.after) {
			continue
		}
		patch := jsontree.EncodePatch(jsontree.Diff(ch.before, ch.after))
		if ch.pass < rule.MaxPasses {
			previous[ch.run] = patch
		} else if active = append(active, ch); !bytes.Equal(patch, previous[ch.run]) {
			moving = append(moving, ch)
		}
	}
	if moving == nil {
		moving = active
	}
	for _, ch := range moving {
		path := merge.Changes(ch.run.plan.Version.Type, ch.before, ch.after)[0]
		c.drop(ch.run, merge.At(errUnsettled, path...))
	}
}
