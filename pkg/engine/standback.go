package engine

import (
	"cmp"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// defaultStep is one run of a default step that wrote something.
type defaultStep struct {
	run           *run
	step          *rule.Step
	before, after *jsontree.Node
}

// standBack is a leaf or a list item that a default step leaves out of this object.
type standBack struct {
	path   fieldpath.Path
	reason string
	// written is the object as the step left it while it still made the edit.
	written *jsontree.Node
	// reconsidered is set once it has had a second look, and recalled while it is written after all.
	reconsidered, recalled bool
}

// standBack finds the defaults that cause problems in the rules' result, and tells
// them to stand back. It reports whether there were any or, if the search takes too
// long, the rule that has made it so. The problems in ofKept are those that the guards have left.
func (c *call) standBack(outcome guarded, problems []validity.Problem, ofKept validity.Set, changes []change) (told bool, late *run) {
	if len(problems) == 0 {
		return false, nil
	}
	edited := outcome.settled
	inquiries := c.sparingKept(c.inquire(edited, problems, changes), outcome.kept, ofKept)
	if !c.clock.searchIsOver() {
		inquiries = c.causedByDefaults(edited, inquiries)
		c.findCauses(edited, inquiries, validity.SetOf(problems))
	}
	if c.clock.searchIsOver() {
		return false, mostSuspected(inquiries)
	}

	// An edit that has to go anyway may mend a problem that has other suspects too.
	slices.SortStableFunc(inquiries, func(a, b *inquiry) int { return cmp.Compare(len(a.suspects), len(b.suspects)) })
	leaving := map[*defaultEdit]bool{}
	for _, in := range inquiries {
		if slices.ContainsFunc(in.suspects, func(edit *defaultEdit) bool { return leaving[edit] }) {
			continue
		}
		for _, edit := range in.guilty() {
			leaving[edit] = true
			isNew := c.leaveOut(edit, in.problem)
			told = told || isNew
		}
	}
	return told, nil
}

// leaveOut tells an edit's step to do without it, and reports whether it had not been told so before.
func (c *call) leaveOut(edit *defaultEdit, problem validity.Problem) bool {
	if c.standingBack == nil {
		c.standingBack = map[*rule.Step]*fieldpath.Index[*standBack]{}
	}
	step := edit.by.step
	if c.standingBack[step] == nil {
		c.standingBack[step] = &fieldpath.Index[*standBack]{}
	}
	if known := c.standingBack[step].Below(edit.path...).Here(); known != nil {
		wasRecalled := known[0].recalled
		known[0].recalled = false
		return wasRecalled
	}
	reason := problem.Error()
	if !c.mayQuote() {
		reason = problem.Redacted
	} else if problem.Path.ID() == edit.path.ID() {
		reason = problem.Reason
	}
	c.standingBack[step].Add(edit.path, &standBack{path: edit.path, reason: reason, written: edit.by.after})
	return true
}

// leftOutBy returns what a default step leaves out at present.
func (c *call) leftOutBy(step *rule.Step) []*standBack {
	return slices.DeleteFunc(c.standingBack[step].Overlapping(nil), func(s *standBack) bool { return s.recalled })
}

// withoutStandBacks takes what a default step has been told to leave out from what it wrote.
func (c *call) withoutStandBacks(step *rule.Step, before, after *jsontree.Node) *jsontree.Node {
	if c.standingBack[step] == nil {
		return after
	}
	var paths []fieldpath.Path
	for _, s := range c.leftOutBy(step) {
		paths = append(paths, s.path)
	}
	return merge.Revert(c.objectType(), before, after, paths)
}

// stoodBack lists the defaults of a rule that were left out, each once.
func (c *call) stoodBack(r *run) []StoodBack {
	var list []StoodBack
	for _, step := range r.plan.Steps {
		for _, s := range c.leftOutBy(step) {
			list = append(list, StoodBack{s.path.String(), oneLine(s.reason)})
		}
	}
	seen := map[string]bool{}
	for _, o := range r.overridden {
		if path := o.Written.String(); !seen[path] {
			seen[path] = true
			list = append(list, StoodBack{path, "the object has this setting in " + o.Present.String()})
		}
	}
	return list
}
