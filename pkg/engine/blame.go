package engine

import (
	"fmt"
	"maps"
	"slices"
	"sort"

	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/validity"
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

// maxGrowth is the API server's limit for a whole request. An object that has
// gained so much could never be sent again, and checking it would take the time of all the rules.
const maxGrowth = 3 << 20

var errGrowth = fmt.Errorf("it would add more than %d MiB to the object", maxGrowth>>20)

func (c *call) isBloated(object *jsontree.Node) bool {
	return object.LargerThan(len(c.request.Object.Raw) + maxGrowth)
}

// dropBloating fails the rule with which the edits pass maxGrowth, and reports whether there is one.
func (c *call) dropBloating(settled *jsontree.Node) bool {
	if !c.isBloated(settled) {
		return false
	}
	c.drop(c.changes[firstAfterWhich(c.changes, c.isBloated)].run, errGrowth)
	return true
}

// firstAfterWhich returns the index of a change that makes a condition true, which
// it is after the last and not before the first. It bisects, since there may be many.
func firstAfterWhich(changes []change, holds func(*jsontree.Node) bool) int {
	return sort.Search(len(changes)-1, func(i int) bool { return holds(changes[i].after) })
}

// dropFailed makes the failures of an attempt final, and reports whether the rules
// must run again: a default may be standing back for an edit that is no longer made.
func (c *call) dropFailed() (again bool) {
	hasFailed := func(r *run) bool { return r.enforced() && r.failure != nil }
	for _, r := range c.runs {
		if hasFailed(r) && r.hadEdits {
			c.drop(r, r.failure)
			return true
		}
	}
	for _, r := range c.runs {
		if hasFailed(r) {
			c.drop(r, r.failure)
		}
	}
	return false
}

// drop fails a rule for good. Defaults that stood back may have done so only
// because of its edits, so they all get another chance.
func (c *call) drop(r *run, failure error) {
	r.failure, r.dropped, r.among = failure, true, nil
	c.dropOrder = append(c.dropOrder, r)
	for _, ch := range c.changes {
		if ch.run != r {
			r.among = append(r.among, ch.run)
		}
	}
	if r.hadEdits {
		c.standingBack = nil
	}
}
