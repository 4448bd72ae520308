package engine

import (
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// decide returns an object that may be sent, with the edits of as many rules as can have a part in it.
func (c *call) decide() (guarded, error) {
	result, err := c.attemptUntilFinal()
	if err != nil {
		return guarded{}, err
	}
	return c.retryDropped(result)
}

// attemptUntilFinal is the engine's loop. It ends, because an attempt that is not
// final makes the next one differ in a way that cannot go on for ever: a rule has
// joined, a rule is dropped, a default stands back, or one of a few is recalled.
func (c *call) attemptUntilFinal() (guarded, error) {
	for {
		result, isFinal := c.attempt()
		// A rule or a check that was cut short proves nothing, even if it found no fault.
		if err := c.ctx.Err(); err != nil {
			return guarded{}, err
		}
		if isFinal {
			return result, nil
		}
	}
}

// attempt runs the rules on the request's object, and judges what they make of it. If
// that may not be sent, it leaves out whatever is to blame from the attempts to come.
func (c *call) attempt() (result guarded, isFinal bool) {
	mutated, settled := c.settle()
	if !settled {
		return guarded{}, false
	}
	if c.isTooLarge(mutated) {
		c.drop(c.ruleThatAddedMost(), errGrowth)
		return guarded{}, false
	}

	drafts := c.drafts()
	if drafts != nil {
		// Edits that undo each other can leave empty parents behind, which nobody asked for.
		mutated = merge.Net(c.objectType(), c.object, mutated)
	}
	mutated, c.changes = c.adjust(mutated, c.changes)

	// Attempts that only differ in which defaults stand back share one allowance of time.
	if c.standingBack == nil {
		c.clock.startSearch()
	}
	verdict := c.judge(mutated, drafts, c.changes)
	switch {
	case verdict.slowRule != nil:
		c.drop(verdict.slowRule, errOutOfTime)
		return guarded{}, false
	case verdict.faultyDefaults != nil:
		c.standBack(verdict.faultyDefaults)
		return guarded{}, false
	case verdict.problems != nil:
		c.dropGuilty(verdict)
		return guarded{}, false
	}

	// The result is valid. It is final unless a default has stood back for no good reason.
	recalled := c.recallDefault(mutated)
	return verdict.result, !recalled
}

// adjust makes the edits that the rules' own entail, such as removing rollingUpdate once
// the strategy is Recreate. Each is one more change, in the name of the rule that called for it.
func (c *call) adjust(mutated *jsontree.Node, byRules []change) (adjusted *jsontree.Node, changes []change) {
	changes = byRules
	if mutated == c.object {
		return mutated, changes
	}
	for _, write := range c.writes() {
		for _, adjustment := range validity.Adjustments {
			after := adjustment(write, mutated)
			if after == mutated {
				continue
			}
			needsIt := func(object *jsontree.Node) bool { return adjustment(write, object) != object }
			cause := byRules[firstAfterWhich(byRules, needsIt)]
			changes = append(changes, change{rule: cause.rule, before: mutated, after: after})
			mutated = after
		}
	}
	return mutated, changes
}
