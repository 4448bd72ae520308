package engine

import (
	"cmp"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// A check says where the causes of a problem may be, but not which edit is to blame.
// This file finds that out for defaults, by trying the object without them.

// defaultEdit is a leaf or a list item that a default step wrote.
type defaultEdit struct {
	by   defaultStep
	path fieldpath.Path
	// order is that in which the edits were made.
	order int
}

// faultyDefault is an edit that must stand back, and the problem that it causes.
type faultyDefault struct {
	edit    *defaultEdit
	problem validity.Problem
}

// inquiry is a problem, and the defaults that may be causing it, the latest first.
type inquiry struct {
	problem  validity.Problem
	suspects []*defaultEdit
	// cause is the one suspect without which the problem is gone, if there is one.
	cause *defaultEdit
}

// maxSuspects is how many of a problem's suspects are tried one by one. Each try checks the object again.
const maxSuspects = 32

// findFaultyDefaults returns the defaults that cause some of the problems of result.mutated.
// keptProblems are those of result.kept. If the search runs out of time, it returns
// the rule that gave it the most to do instead.
func (c *call) findFaultyDefaults(result guarded, problems []validity.Problem, keptProblems validity.Set, changes []change) (defaults []faultyDefault, slowRule *candidate) {
	if len(problems) == 0 {
		return nil, nil
	}
	inquiries := c.openInquiries(result.mutated, problems, changes)
	inquiries = c.sparingKept(inquiries, result.kept, keptProblems)
	if !c.clock.searchIsOver() {
		inquiries = c.causedByDefaults(result.mutated, inquiries)
		c.findCauses(result.mutated, inquiries, validity.SetOf(problems))
	}
	if c.clock.searchIsOver() {
		return nil, mostSuspected(inquiries)
	}

	// The clearest cases come first. An edit that has to go for one of them may
	// mend a problem with more suspects too, and those are then spared.
	slices.SortStableFunc(inquiries, func(a, b *inquiry) int { return cmp.Compare(len(a.suspects), len(b.suspects)) })
	leaving := map[*defaultEdit]bool{}
	for _, in := range inquiries {
		if slices.ContainsFunc(in.suspects, func(edit *defaultEdit) bool { return leaving[edit] }) {
			continue
		}
		for _, edit := range in.guilty() {
			leaving[edit] = true
			// Telling an edit a second time would change nothing, and the attempts would never end.
			if !c.standsBack(edit) {
				defaults = append(defaults, faultyDefault{edit: edit, problem: in.problem})
			}
		}
	}
	return defaults, nil
}

// guilty returns the cause or, where no one edit is that, all the suspects that the
// latest step wrote. Two settings of a probe that has no handler are such a case.
func (in *inquiry) guilty() []*defaultEdit {
	if in.cause != nil {
		return []*defaultEdit{in.cause}
	}
	latest := in.suspects[0].by
	return slices.DeleteFunc(slices.Clone(in.suspects), func(edit *defaultEdit) bool { return edit.by != latest })
}

// openInquiries returns one for each problem that has a default's edit among its causes.
func (c *call) openInquiries(mutated *jsontree.Node, problems []validity.Problem, changes []change) []*inquiry {
	t := c.objectType()
	var locator merge.Locator
	var edits fieldpath.Index[*defaultEdit]
	order := 0
	for _, ch := range changes {
		for _, step := range ch.defaults {
			for _, path := range locator.Leaves(t, step.before, step.after) {
				edits.Add(path, &defaultEdit{by: step, path: path, order: order})
				order++
			}
		}
	}

	var inquiries []*inquiry
	for _, problem := range problems {
		if problem.Frozen {
			continue // The edit is right for a new object, so it is held and does not stand back.
		}
		var suspects []*defaultEdit
		for _, cause := range problem.Causes {
			for _, edit := range edits.Overlapping(cause) {
				// What a later set has put into a default's item is not the default's doing.
				isInItem := len(cause) > len(edit.path)
				if !isInItem || jsontree.Equal(locator.Get(t, edit.by.after, cause), locator.Get(t, mutated, cause)) {
					suspects = append(suspects, edit)
				}
			}
		}
		if len(suspects) > 0 {
			slices.SortFunc(suspects, func(a, b *defaultEdit) int { return cmp.Compare(b.order, a.order) })
			inquiries = append(inquiries, &inquiry{problem: problem, suspects: slices.Compact(suspects)})
		}
	}
	return inquiries
}

// sparingKept looks at the problems that are gone once the guards have run. A default that the
// guards kept clashed only with an edit which they held, so it is no suspect in such a problem.
func (c *call) sparingKept(inquiries []*inquiry, kept *jsontree.Node, keptProblems validity.Set) []*inquiry {
	var locator merge.Locator
	isKept := func(edit *defaultEdit) bool { return locator.Get(c.objectType(), kept, edit.path) != nil }
	for _, in := range inquiries {
		if !keptProblems.Has(in.problem) {
			in.suspects = slices.DeleteFunc(in.suspects, isKept)
		}
	}
	return slices.DeleteFunc(inquiries, func(in *inquiry) bool { return len(in.suspects) == 0 })
}

// causedByDefaults leaves out the problems that are still there when all the suspects are taken out.
func (c *call) causedByDefaults(mutated *jsontree.Node, inquiries []*inquiry) []*inquiry {
	var paths []fieldpath.Path
	for _, in := range inquiries {
		for _, edit := range in.suspects {
			paths = append(paths, edit.path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	remaining := c.problemsWithout(mutated, paths)
	return slices.DeleteFunc(inquiries, func(in *inquiry) bool { return remaining.Has(in.problem) })
}

// findCauses sets the cause of each inquiry that has several suspects, if it finds one.
// Each round tries the object without one suspect of every problem, so that the number
// of checks does not grow with the number of problems. If taking out a suspect mends its
// problem but brings one that is not known, the search goes on for a better cause.
func (c *call) findCauses(mutated *jsontree.Node, inquiries []*inquiry, known validity.Set) {
	open := slices.DeleteFunc(slices.Clone(inquiries), func(in *inquiry) bool { return len(in.suspects) == 1 })
	for round := range maxSuspects {
		if len(open) == 0 || c.clock.searchIsOver() {
			return
		}
		var tried []fieldpath.Path
		for _, in := range open {
			tried = append(tried, in.suspects[round].path)
		}
		remaining := c.problemsWithout(mutated, tried)
		bringsNewProblem := !known.HasAll(remaining)

		var stillOpen []*inquiry
		for _, in := range open {
			mended := !remaining.Has(in.problem)
			if mended && !bringsNewProblem {
				in.cause = in.suspects[round]
				continue
			}
			if mended && in.cause == nil {
				in.cause = in.suspects[round]
			}
			if round+1 < len(in.suspects) {
				stillOpen = append(stillOpen, in)
			}
		}
		open = stillOpen
	}
}

// mostSuspected returns the rule that wrote the most suspects, or nil if there are none.
func mostSuspected(inquiries []*inquiry) *candidate {
	var most *candidate
	counts := map[*candidate]int{}
	for _, in := range inquiries {
		for _, edit := range in.suspects {
			r := edit.by.rule
			counts[r]++
			if counts[r] > counts[most] {
				most = r
			}
		}
	}
	return most
}

// problemsWithout returns the problems that an edited object has once the edits at some paths are taken back.
func (c *call) problemsWithout(edited *jsontree.Node, paths []fieldpath.Path) validity.Set {
	return validity.SetOf(c.problems(merge.Revert(c.objectType(), c.object, edited, paths)))
}
