package engine

import (
	"slices"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// decide returns the object that the patch is to produce. It drops rules until the result
// is valid, and then gives another try to those that may have been dropped for no fault of their own.
func (c *call) decide() (guarded, error) {
	c.addCandidates(c.firstCandidates())
	result, err := c.attemptUntilFinal()
	if err != nil {
		return guarded{}, err
	}
	result, err = c.retryDropped(result)
	if err != nil {
		return guarded{}, err
	}
	result.kept = c.adjustToSentPod(result.kept)
	return result, nil
}

// attemptUntilFinal is the engine's loop. It ends, because each attempt that is not
// final does one of these things, and none of them can happen without limit:
//   - it adds a rule that an edit of the object's name or labels has selected;
//   - it drops a rule;
//   - it has a default stand back;
//   - it recalls a default that stood back needlessly, which it does at most maxSuspects times.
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

// attempt runs the rules on the object, and judges what they make of it. If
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

	if slices.ContainsFunc(c.changes, func(ch change) bool { return ch.undoes }) {
		// A value that was added and then removed leaves its empty parents behind, which nobody asked for.
		mutated = merge.Net(c.objectType(), c.object, mutated)
	}
	mutated, c.changes = c.adjust(mutated, c.changes)
	baseline := c.baseline(mutated, c.changes)
	if aligned := c.align(mutated, baseline); aligned != mutated {
		// A variable that is back at its earlier place may now stand before one that it refers to.
		mutated, c.changes = c.adjust(aligned, c.changes)
	}

	// The search for faulty defaults has a time limit. Once a default stands back, the
	// attempts that follow go on with the same search, and so get no new time for it.
	if c.standingBack == nil {
		c.clock.startSearch()
	}
	verdict := c.judge(mutated, baseline, c.changes)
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

	// The result is valid. But a default may have stood back only because of another
	// that has since stood back too. It is then recalled, and the rules must run again.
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
	write := c.write()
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
	return mutated, changes
}

// adjustToSentPod does the same for a Pod that is created with a record. The admission
// plugins have filled in their values for the Pod as it was sent, with our earlier edits.
func (c *call) adjustToSentPod(kept *jsontree.Node) *jsontree.Node {
	if c.kind != kubeschema.PodKind || c.request.Operation != admissionv1.Create || c.object == c.bare() {
		return kept
	}
	write := c.newWrite(c.bare())
	for _, adjustment := range validity.Adjustments {
		kept = adjustment(write, kept)
	}
	return kept
}
