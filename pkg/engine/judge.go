package engine

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// verdict is what became of the rules' result.
type verdict struct {
	guarded
	// stoodBack is set if defaults have been told to stand back, so the rules must run again.
	stoodBack bool
	// problems, if set, are those that only the failure of rules can mend.
	problems []validity.Problem
	// byGuards is set if they are there only because guards held something back.
	byGuards bool
	// late, if set, is a rule whose edits could not be judged in time.
	late *run
}

// judge guards a result and checks what is left, given the changes that made it.
func (c *call) judge(settled *jsontree.Node, drafts []*jsontree.Node, changes []change) verdict {
	outcome := c.guard(settled, drafts)
	if settled == c.sent {
		return verdict{guarded: outcome}
	}
	if drafts != nil && outcome.held != nil && !c.keepsPod(outcome.kept) {
		more, late := c.draftsFrom(outcome.kept)
		if late != nil {
			return verdict{late: late}
		}
		outcome = c.guard(settled, slices.Concat(drafts, more))
	}
	problems := c.problems(outcome.kept)
	if len(problems) == 0 && (outcome.held == nil || c.keepsPod(outcome.kept)) {
		return verdict{guarded: outcome}
	}
	// A default that a guard holds is judged too. It then stands back just as it did when
	// the object was created, and so leaves room for the same edits as are stored.
	unguarded := problems
	if outcome.kept != settled {
		unguarded = c.problems(settled)
	}
	if told, late := c.standBack(outcome, unguarded, validity.SetOf(problems), changes); told || late != nil {
		return verdict{stoodBack: told, late: late}
	}
	return c.holdOrBlame(outcome, problems, validity.SetOf(unguarded))
}

// holdOrBlame deals with the problems that no default causes. One that the rules'
// own result has is a rule's fault. Any other came with a guard, and is mended by
// holding more, which may in turn bring others.
func (c *call) holdOrBlame(outcome guarded, problems []validity.Problem, ofRules validity.Set) verdict {
	canBeHeld := func(p validity.Problem) bool { return !ofRules.Has(p) || p.Frozen }
	for len(problems) > 0 {
		if faults := slices.DeleteFunc(slices.Clone(problems), canBeHeld); len(faults) > 0 {
			return verdict{guarded: outcome, problems: faults}
		}
		before := outcome.kept
		outcome = c.holdCauses(outcome, problems)
		if outcome.kept == before {
			return verdict{guarded: outcome, problems: problems[:1], byGuards: !ofRules.Has(problems[0])}
		}
		problems = c.problems(outcome.kept)
	}
	return verdict{guarded: outcome}
}

// checks has one entry, unless rules disagree on where a custom kind's pod template is.
func (c *call) checks() []*validity.Write {
	for _, r := range c.runs {
		if r.plan != nil && !slices.ContainsFunc(c.checked, func(w *validity.Write) bool { return w.Kind == r.plan.Kind }) {
			// If the stored object cannot be read, mutate returns that error in place of any answer.
			stored, _ := c.stored()
			c.checked = append(c.checked, &validity.Write{Kind: r.plan.Kind, Version: r.plan.Version, Object: c.sent, OldObject: stored, CRDs: &c.crds})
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
