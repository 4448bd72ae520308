package engine

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/expr"
	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/validity"
)

// decide returns a result that may be sent, from as many of the rules as can have a part in it.
func (c *call) decide() (guarded, error) {
	outcome, err := c.converge()
	if err != nil {
		return guarded{}, err
	}
	return c.retryDropped(outcome)
}

// converge runs the rules until their result is one that may be sent. Each new
// attempt has a rule more, a rule fewer or a default fewer than the last, so it ends.
func (c *call) converge() (guarded, error) {
	for {
		settled := c.settle()
		if err := c.ctx.Err(); err != nil {
			return guarded{}, err
		}
		if settled == nil {
			continue
		}
		drafts := c.drafts()
		if drafts != nil {
			settled = merge.Net(c.objectType(), c.sent, settled)
		}
		settled = c.adjust(settled)
		verdict, err := c.judge(settled, drafts, c.changes)
		switch {
		case err != nil:
			return guarded{}, err
		case verdict.stoodBack:
			// The rules are to blame for none of the work that is now repeated.
			c.evaluator = expr.Evaluator{}
		case verdict.problem != nil:
			c.drop(c.guilty(verdict), verdict.problem)
		default:
			return verdict.guarded, nil
		}
	}
}

// adjust adds what the rules' net change entails, as a change of the rule that called for it.
func (c *call) adjust(settled *jsontree.Node) *jsontree.Node {
	if settled == c.sent {
		return settled
	}
	byRules := c.changes
	for _, write := range c.checks() {
		for _, adjustment := range validity.Adjustments {
			adjusted := adjustment(write, settled)
			if adjusted == settled {
				continue
			}
			cause := firstAfterWhich(byRules, func(object *jsontree.Node) bool { return adjustment(write, object) != object })
			c.changes = append(c.changes, change{run: cause.run, before: settled, after: adjusted})
			settled = adjusted
		}
	}
	return settled
}

// verdict is what became of the rules' result.
type verdict struct {
	guarded
	// stoodBack is set if defaults have been told to stand back, so the rules must run again.
	stoodBack bool
	// problem, if set, is one that only the failure of a rule can mend.
	problem *validity.Problem
	// byGuards is set if the problem is there only because guards held something back.
	byGuards bool
}

// judge guards a result and checks what is left, given the changes that made it.
func (c *call) judge(settled *jsontree.Node, drafts []*jsontree.Node, changes []change) (verdict, error) {
	outcome, err := c.guard(settled, drafts)
	if err != nil || settled == c.sent {
		return verdict{guarded: outcome}, err
	}
	if drafts != nil && outcome.held != nil && !c.keepsPod(outcome.kept) {
		// The guards can fail only on reading the stored object, which they have done by now.
		outcome, _ = c.guard(settled, slices.Concat(drafts, c.draftsFrom(outcome.kept)))
	}
	problems := c.problems(outcome.kept)
	if len(problems) == 0 && (outcome.held == nil || c.keepsPod(outcome.kept)) {
		return verdict{guarded: outcome}, nil
	}
	// Defaults are judged as if there were no guards. They then stand back just as
	// they did when the object was created, and its manifest gives what is stored.
	unguarded := problems
	if outcome.kept != settled {
		unguarded = c.problems(settled)
	}
	if c.standBack(settled, unguarded, changes) {
		return verdict{stoodBack: true}, nil
	}
	ofRules := validity.SetOf(unguarded)
	for len(problems) > 0 {
		guiltyAt := slices.IndexFunc(problems, func(p validity.Problem) bool { return ofRules.Has(p) && !p.Frozen })
		if guiltyAt >= 0 {
			return verdict{guarded: outcome, problem: &problems[guiltyAt]}, nil
		}
		before := outcome.kept
		outcome = c.holdCauses(outcome, problems)
		if outcome.kept == before {
			return verdict{guarded: outcome, problem: &problems[0], byGuards: !ofRules.Has(problems[0])}, nil
		}
		problems = c.problems(outcome.kept)
	}
	return verdict{guarded: outcome}, nil
}

// guilty returns the rule that brought a verdict's problem about.
func (c *call) guilty(v verdict) *run {
	has := func(object *jsontree.Node) bool {
		if v.byGuards {
			outcome, _ := c.guard(object, nil) // It fails only on a stored object that has been read by now.
			object = outcome.kept
		}
		return validity.SetOf(c.problems(object)).Has(*v.problem)
	}
	return firstAfterWhich(c.changes, has).run
}

// firstAfterWhich returns a change that makes a condition true, which it is
// after the last and not before the first. It bisects, since there may be many.
func firstAfterWhich(changes []change, holds func(*jsontree.Node) bool) change {
	index, _ := slices.BinarySearchFunc(changes, true, func(ch change, _ bool) int {
		if holds(ch.after) {
			return 0
		}
		return -1
	})
	return changes[min(index, len(changes)-1)]
}

// drop fails a rule. Defaults that stood back may have done so only
// because of its edits, so they all get another chance.
func (c *call) drop(r *run, failure error) {
	r.failure, r.dropped = failure, true
	c.dropOrder = append(c.dropOrder, r)
	c.standingBack = nil
}

// checks has one entry, unless rules disagree on where a custom kind's pod template is.
func (c *call) checks() []*validity.Write {
	for _, r := range c.runs {
		if r.plan != nil && !slices.ContainsFunc(c.checked, func(w *validity.Write) bool { return w.Kind == r.plan.Kind }) {
			stored, _ := c.stored() // The guards report its error.
			c.checked = append(c.checked, &validity.Write{Kind: r.plan.Kind, Version: r.plan.Version, Sent: c.sent, Stored: stored, CRDs: &c.crds})
		}
	}
	return c.checked
}

// problems returns those of an edited object that it did not have as sent.
func (c *call) problems(edited *jsontree.Node) []validity.Problem {
	var problems []validity.Problem
	for _, write := range c.checks() {
		problems = append(problems, write.Problems(c.ctx, edited)...)
	}
	return problems
}

func (c *call) keepsPod(edited *jsontree.Node) bool {
	return slices.ContainsFunc(c.checks(), func(w *validity.Write) bool { return w.KeepsPod(edited) })
}
