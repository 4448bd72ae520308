package export

import (
	"fmt"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// The webhook runs its rules again until they settle. A policy has no such loop, so no step
// may change what an earlier one went by. This file finds the steps that could.

// reads returns all that decides what a step does.
func (r *compiled) reads(s *step) footprint {
	return slices.Concat(footprintOf(r.plan.MatchReads), footprintOf(s.Reads))
}

// checkSettles refuses a rule that could do more if it ran again on its own result.
func (c *compiler) checkSettles() {
	for i, later := range c.steps {
		c.checkStepSettles(later)
		// The webhook would fail the rule in its second pass, when the value is gone.
		if place := later.changes(removesValue).overlap(c.fallibleReads(later)); place != "" && later.Action == rule.ActionRemove {
			c.refuse(later.at, "this removes %s, which a condition needs; read it with .? and orValue()", place)
		}
		for _, earlier := range c.steps[:i] {
			// The match is left out: if the rule's own edits end it, the rule only stops running.
			if reason := clash(earlier, later, footprintOf(earlier.Reads), "an earlier step"); reason != "" {
				c.refuse(later.at, "%s", reason)
			}
		}
	}
}

// fallibleReads returns what is read by those conditions of a step that may fail.
func (c *compiler) fallibleReads(s *step) footprint {
	var reads footprint
	if c.plan.When != nil && !c.isTotal(c.plan.When) {
		reads = footprintOf(c.plan.MatchReads)
	}
	if s.When != nil && !c.isTotal(s.When) {
		reads = append(reads, footprintOf(s.Reads)...)
	}
	return reads
}

func (c *compiler) checkStepSettles(s *step) {
	check := func(e *celenv.Expression, mayReadSelf bool) {
		ofSelf, others := c.plan.ReadsOf(s.Step, e)
		reads := footprintOf(others)
		if !mayReadSelf {
			reads = append(reads, footprintOf(ofSelf)...)
		}
		if place := s.edits().overlap(reads); place != "" {
			c.refuse(s.at, "this reads %s and changes it, and a policy cannot run it again until it settles", place)
		}
	}
	// A target that when passes over stays as it is, unless when looks at another target.
	if s.When != nil && len(s.lists) > 0 {
		check(s.When, true)
	}
	for _, top := range s.Writes {
		for write := range top.All() {
			value := write.Value
			if value == nil || value.Expr == nil {
				continue
			}
			// A default that always gives a value writes it once, and is then not run again.
			isFinal := s.Action == rule.ActionDefault && !value.Expr.IsOptional() && value.Type.Identity == nil
			if !isFinal {
				check(value.Expr, movesImage(value.Expr))
			}
		}
	}
}

// clash says why a later step's result would differ from the webhook's, or returns "". The
// earlier step depends on reads, and the message calls it by name.
func clash(earlier, later *step, reads footprint, name string) string {
	const onePass = ", and a policy makes one pass"
	// Of two defaults that are not valid together, the later stands back in a policy as it does in the webhook.
	areDefaults := earlier.Action == rule.ActionDefault && later.Action == rule.ActionDefault
	switch edits := later.edits(); {
	case edits.meets(reads):
		return fmt.Sprintf("this changes %s, which %s reads"+onePass, edits.overlap(reads), name)
	case edits.meets(earlier.validityReads) && !areDefaults:
		return fmt.Sprintf("this changes %s, which decides whether the edit of %s is valid"+onePass, edits.overlap(earlier.validityReads), name)
	case later.writes().holds(earlier.lists):
		return fmt.Sprintf("this adds to %s, whose items %s edits"+onePass, earlier.lists.overlap(edits), name)
	case later.removals().holds(earlier.writes()):
		return fmt.Sprintf("this removes %s, which %s writes"+onePass, earlier.writes().overlap(edits), name)
	case later.claimed.meets(earlier.edits()):
		return fmt.Sprintf("a policy cannot tell the object's own %s from the one that %s writes", later.claimed.overlap(earlier.edits()), name)
	case later.defaulted.meets(earlier.edits()):
		return fmt.Sprintf("the API server would fill in %s between %s and this", later.defaulted.overlap(earlier.edits()), name)
	case earlier.Action != rule.ActionRemove && slices.ContainsFunc(later.copied, earlier.MayChange):
		return fmt.Sprintf("the API server would copy the limit that %s writes to the request before this runs", name)
	default:
		return ""
	}
}
