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
		case verdict.problems != nil:
			c.dropGuilty(verdict)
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
			cause := byRules[firstAfterWhich(byRules, func(object *jsontree.Node) bool { return adjustment(write, object) != object })]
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
	// problems, if set, are those that only the failure of rules can mend.
	problems []validity.Problem
	// byGuards is set if they are there only because guards held something back.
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
		unmendable := slices.DeleteFunc(slices.Clone(problems), func(p validity.Problem) bool { return !ofRules.Has(p) || p.Frozen })
		if len(unmendable) > 0 {
			return verdict{guarded: outcome, problems: unmendable}, nil
		}
		before := outcome.kept
		outcome = c.holdCauses(outcome, problems)
		if outcome.kept == before {
			return verdict{guarded: outcome, problems: problems[:1], byGuards: !ofRules.Has(problems[0])}, nil
		}
		problems = c.problems(outcome.kept)
	}
	return verdict{guarded: outcome}, nil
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
