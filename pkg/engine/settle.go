package engine

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// settle runs the rules, pass after pass, until a pass ends with the object that it
// began with. If settled is false, the set of rules has changed on the way, and the
// next attempt must start again from the beginning.
func (c *call) settle() (mutated *jsontree.Node, settled bool) {
	c.startAttempt()
	before := c.object
	for pass := 1; pass <= rule.MaxPasses; pass++ {
		after, finished := c.runPass(pass, before)
		if !finished {
			return nil, false
		}
		if jsontree.Equal(before, after) {
			c.passes = pass
			return after, true
		}
		c.noteLaterChange(pass, before, after)
		before = after
	}
	c.dropUnsettled()
	return nil, false
}

// startAttempt forgets what the rules did in the last attempt, and shares the time anew.
func (c *call) startAttempt() {
	c.changes = c.changes[:0]
	enforced := 0
	for _, r := range c.candidates {
		r.overridden = nil
		// A rule that has failed may get no other turn, and the trace must still show that it matched.
		if r.failure == nil {
			r.matched = false
		}
		if r.enforced() {
			enforced++
		}
	}
	c.clock.share(enforced)
}

// runPass gives each enforced rule one turn, on the object as the rule before it left it.
func (c *call) runPass(pass int, mutated *jsontree.Node) (after *jsontree.Node, finished bool) {
	for _, r := range c.candidates {
		if !r.enforced() {
			continue
		}
		ch := c.giveTurn(r, mutated)
		if c.ctx.Err() != nil {
			return nil, false
		}
		if r.failure != nil && c.isFailureFinal(r) {
			c.noteLaterFailure(pass, r)
			c.drop(r, r.failure)
			if r.hadEdits {
				// All of a failed rule's edits must go, and other rules may have built on them.
				return nil, false
			}
			// It has never edited anything, so the pass can go on without it.
		}
		if ch.after == ch.before {
			continue
		}
		if selected := c.newlySelected(ch); len(selected) > 0 {
			// These rules may come earlier in the order, and have then missed their turn.
			c.addCandidates(selected)
			return nil, false
		}
		ch.pass = pass
		c.changes = append(c.changes, ch)
		r.hadEdits = true
		mutated = c.start.Additions.Restore(ch.before, ch.after)
	}
	return mutated, true
}

// isFailureFinal reports whether a rule that has just failed must be dropped. One that has
// made no edit yet gets another turn in the next pass, since a later rule may supply what it
// lacks. Otherwise it would succeed only when the webhook is called again, on its own result.
func (c *call) isFailureFinal(r *candidate) bool {
	editedInThisAttempt := slices.ContainsFunc(c.changes, func(ch change) bool { return ch.rule == r })
	return editedInThisAttempt || isCostly(r.failure)
}

// isCostly reports whether it would take too much to run into a failure a second time.
func isCostly(failure error) bool {
	return errors.Is(failure, celenv.ErrCost) || errors.Is(failure, errOutOfTime) || errors.Is(failure, errPanic)
}

var errUnsettled = fmt.Errorf("it does not settle: still changing after %d passes", rule.MaxPasses)

// dropUnsettled drops the rules whose edits in the last pass differ from those in the pass
// before. That spares two rules which only overwrite each other, and so make the same
// edits every time. If there is no such rule, all that edited in the last pass are dropped.
func (c *call) dropUnsettled() {
	earlierPatch := map[*candidate][]byte{}
	for _, ch := range c.changesInPass(rule.MaxPasses - 1) {
		earlierPatch[ch.rule] = ch.patch()
	}
	last := c.changesInPass(rule.MaxPasses)
	var guilty []change
	for _, ch := range last {
		if !bytes.Equal(ch.patch(), earlierPatch[ch.rule]) {
			guilty = append(guilty, ch)
		}
	}
	if len(guilty) == 0 {
		guilty = last
	}
	for _, ch := range guilty {
		path := merge.Changes(ch.rule.plan.Version.Type, ch.before, ch.after)[0]
		c.drop(ch.rule, merge.At(errUnsettled, path...))
	}
}

// changesInPass leaves out the turns in which a rule's steps cancelled each other.
func (c *call) changesInPass(pass int) []change {
	var changes []change
	for _, ch := range c.changes {
		if ch.pass == pass && !jsontree.Equal(ch.before, ch.after) {
			changes = append(changes, ch)
		}
	}
	return changes
}
