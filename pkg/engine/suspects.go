package engine

import (
	"cmp"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// defaultEdit is a leaf or a list item that a default step wrote.
type defaultEdit struct {
	by   defaultStep
	path fieldpath.Path
	// order is that in which the edits were made.
	order int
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

// guilty returns the cause or, where no one edit is that, all that the latest step wrote.
// Two settings of a probe that has no handler are such a case.
func (in *inquiry) guilty() []*defaultEdit {
	if in.cause != nil {
		return []*defaultEdit{in.cause}
	}
	latest := in.suspects[0].by
	return slices.DeleteFunc(slices.Clone(in.suspects), func(edit *defaultEdit) bool { return edit.by != latest })
}

// inquire finds the defaults that wrote where each problem has its causes.
func (c *call) inquire(edited *jsontree.Node, problems []validity.Problem, changes []change) []*inquiry {
	t := c.objectType()
	var locator merge.Locator
	var edits fieldpath.Index[*defaultEdit]
	order := 0
	for _, ch := range changes {
		for _, step := range ch.defaults {
			for _, path := range locator.Leaves(t, step.before, step.after) {
				edits.Add(path, &defaultEdit{step, path, order})
				order++
			}
		}
	}
	var inquiries []*inquiry
	for _, problem := range problems {
		in := &inquiry{problem: problem}
		for _, cause := range problem.Causes {
			for _, edit := range edits.Overlapping(cause) {
				// What a later set has put into a default's item is not the default's doing.
				inItem := len(cause) > len(edit.path)
				if !inItem || jsontree.Equal(locator.Get(t, edit.by.after, cause), locator.Get(t, edited, cause)) {
					in.suspects = append(in.suspects, edit)
				}
			}
		}
		slices.SortFunc(in.suspects, func(a, b *defaultEdit) int { return cmp.Compare(b.order, a.order) })
		in.suspects = slices.Compact(in.suspects)
		if len(in.suspects) > 0 && !problem.Frozen {
			inquiries = append(inquiries, in)
		}
	}
	return inquiries
}

// sparingKept clears the defaults that clash only with an edit which a guard has held.
func (c *call) sparingKept(inquiries []*inquiry, kept *jsontree.Node, ofKept validity.Set) []*inquiry {
	var locator merge.Locator
	isKept := func(edit *defaultEdit) bool { return locator.Get(c.objectType(), kept, edit.path) != nil }
	for _, in := range inquiries {
		if !ofKept.Has(in.problem) {
			in.suspects = slices.DeleteFunc(in.suspects, isKept)
		}
	}
	return slices.DeleteFunc(inquiries, func(in *inquiry) bool { return len(in.suspects) == 0 })
}

// causedByDefaults leaves out the problems that are still there without any of their suspects.
func (c *call) causedByDefaults(edited *jsontree.Node, inquiries []*inquiry) []*inquiry {
	var suspects []*defaultEdit
	for _, in := range inquiries {
		suspects = append(suspects, in.suspects...)
	}
	if suspects == nil {
		return nil
	}
	remaining := c.problemsWithout(edited, suspects)
	return slices.DeleteFunc(inquiries, func(in *inquiry) bool { return remaining.Has(in.problem) })
}

// findCauses tries the suspects of each problem in turn. It tries one of every
// problem's at once, so that the work does not grow with the number of problems.
// A suspect whose absence brings a problem beyond the known ones is a last resort.
func (c *call) findCauses(edited *jsontree.Node, inquiries []*inquiry, known validity.Set) {
	open := slices.DeleteFunc(slices.Clone(inquiries), func(in *inquiry) bool { return len(in.suspects) == 1 })
	for round := 0; round < maxSuspects && len(open) > 0 && !c.clock.searchIsOver(); round++ {
		var tried []*defaultEdit
		for _, in := range open {
			tried = append(tried, in.suspects[round])
		}
		remaining := c.problemsWithout(edited, tried)
		harmless := known.HasAll(remaining)
		var unsolved []*inquiry
		for _, in := range open {
			mended := !remaining.Has(in.problem)
			if mended && (harmless || in.cause == nil) {
				in.cause = in.suspects[round]
			}
			if solved := mended && harmless; !solved && round+1 < len(in.suspects) {
				unsolved = append(unsolved, in)
			}
		}
		open = unsolved
	}
}

// mostSuspected returns the rule that wrote the most suspects, or nil if there are none.
func mostSuspected(inquiries []*inquiry) (most *run) {
	suspects := map[*run]int{}
	for _, in := range inquiries {
		for _, edit := range in.suspects {
			r := edit.by.run
			suspects[r]++
			if suspects[r] > suspects[most] {
				most = r
			}
		}
	}
	return most
}

func (c *call) problemsWithout(edited *jsontree.Node, edits []*defaultEdit) validity.Set {
	paths := make([]fieldpath.Path, len(edits))
	for i, edit := range edits {
		paths[i] = edit.path
	}
	return validity.SetOf(c.problems(merge.Revert(c.objectType(), c.sent, edited, paths)))
}
