package engine

import (
	"errors"
	"maps"
	"slices"
	"sort"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// dropGuilty drops, for each of a verdict's problems, the rule after whose change it appeared.
func (c *call) dropGuilty(v verdict) {
	known := map[*jsontree.Node]validity.Set{}
	problemsOf := func(object *jsontree.Node) validity.Set {
		if known[object] != nil {
			return known[object]
		}
		checked := object
		if v.onlyOnceGuarded {
			checked = c.guard(object, v.result.baseline).kept
		}
		known[object] = validity.SetOf(c.problems(checked))
		return known[object]
	}

	firstProblemOfChange := map[int]*validity.Problem{}
	for i, problem := range v.problems {
		guilty := firstAfterWhich(c.changes, func(object *jsontree.Node) bool { return problemsOf(object).Has(problem) })
		if firstProblemOfChange[guilty] == nil {
			firstProblemOfChange[guilty] = &v.problems[i]
		}
	}
	for _, i := range slices.Sorted(maps.Keys(firstProblemOfChange)) {
		if r := c.changes[i].rule; !r.isDropped {
			c.drop(r, firstProblemOfChange[i])
		}
	}
}

// firstAfterWhich returns the index of a change that makes a condition true. The condition
// must be false before the first change and true after the last. There may be a thousand
// changes, and each test checks the object, so it bisects.
func firstAfterWhich(changes []change, holds func(*jsontree.Node) bool) int {
	return sort.Search(len(changes)-1, func(i int) bool { return holds(changes[i].after) })
}

// drop fails a rule for good, so that the attempts to come run without it.
func (c *call) drop(r *candidate, failure error) {
	r.failure = failure
	r.isDropped = true
	r.droppedBeside = c.possibleCausesOfFailure(r)
	c.dropped = append(c.dropped, r)
	if r.hadEdits {
		// Defaults may have stood back only because of its edits, so they all get another chance.
		c.standingBack = nil
	}
}

// possibleCausesOfFailure returns the other rules that may be why r has failed.
func (c *call) possibleCausesOfFailure(r *candidate) []*candidate {
	var others []*candidate
	for _, ch := range c.changes {
		if ch.rule != r {
			others = append(others, ch.rule)
		}
	}
	if errors.Is(r.failure, errOutOfTime) {
		for _, earlier := range c.dropped {
			if isCostly(earlier.failure) {
				others = append(others, earlier)
			}
		}
	}
	return others
}
