package engine

import (
	"errors"
	"maps"
	"slices"
	"sort"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// dropGuilty fails the rules that brought a verdict's problems about, in the order that they ran.
func (c *call) dropGuilty(v verdict) {
	known := map[*jsontree.Node]validity.Set{}
	problemsOf := func(object *jsontree.Node) validity.Set {
		if known[object] != nil {
			return known[object]
		}
		checked := object
		if v.byGuards {
			checked = c.guard(object, nil).kept
		}
		known[object] = validity.SetOf(c.problems(checked))
		return known[object]
	}
	byChange := map[int]*validity.Problem{}
	for i, problem := range slices.Backward(v.problems) {
		guilty := firstAfterWhich(c.changes, func(object *jsontree.Node) bool { return problemsOf(object).Has(problem) })
		byChange[guilty] = &v.problems[i]
	}
	for _, i := range slices.Sorted(maps.Keys(byChange)) {
		if r := c.changes[i].run; !r.dropped {
			c.drop(r, byChange[i])
		}
	}
}

// firstAfterWhich returns the index of a change that makes a condition true, which
// it is after the last and not before the first. It bisects, since there may be many.
func firstAfterWhich(changes []change, holds func(*jsontree.Node) bool) int {
	return sort.Search(len(changes)-1, func(i int) bool { return holds(changes[i].after) })
}

// drop fails a rule for good. Defaults that stood back may have done so only
// because of its edits, so they all get another chance.
func (c *call) drop(r *run, failure error) {
	r.failure, r.dropped, r.among = failure, true, nil
	for _, ch := range c.changes {
		if ch.run != r {
			r.among = append(r.among, ch.run)
		}
	}
	if errors.Is(failure, errOutOfTime) {
		for _, earlier := range c.dropOrder {
			if isCostly(earlier.failure) {
				r.among = append(r.among, earlier)
			}
		}
	}
	c.dropOrder = append(c.dropOrder, r)
	if r.hadEdits {
		c.standingBack = nil
	}
}
