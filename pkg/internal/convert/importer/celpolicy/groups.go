package celpolicy

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
)

// group is the edits that one step makes. All its expressions see the object as it is before the step.
type group []edit

// groups puts the edits of a mutation together into steps, in an order in which none changes what a later one reads.
// A mutation needs no such order, since it is worked out in full before any of it is applied.
func (t *translator) groups(edits []edit) []group {
	var groups []group
	for _, e := range edits {
		at := t.groupFor(groups, e)
		if at == len(groups) {
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], e)
	}
	var ordered []group
	for len(groups) > 0 && !t.failed() {
		next := t.nextGroup(groups)
		if next < 0 {
			t.refuse("some of its edits depend on what others overwrite, as at "+groups[0][0].path.String()+", and a rule's steps each see the edits before them",
				"write the rule by hand, and keep the old values in its variables")
			return nil
		}
		ordered = append(ordered, groups[next])
		groups = slices.Delete(groups, next, next+1)
	}
	return ordered
}

// groupFor returns the index of the group that an edit can join, or else that of a new one.
func (t *translator) groupFor(groups []group, e edit) int {
	for i, g := range slices.Backward(groups) {
		t.spend(len(g))
		if slices.ContainsFunc(g, func(other edit) bool { return t.clash(other, e) }) {
			break
		}
		first := g[0]
		isSameStep := (first.verb == remove) == (e.verb == remove) && first.isDefault == e.isDefault &&
			celsyntax.Same(first.when, e.when) && t.itemOf(first).equal(t.itemOf(e))
		fits := !slices.ContainsFunc(g, func(other edit) bool {
			positionsDiffer := e.verb == insert && other.verb == insert && (other.position == v1alpha1.PositionFirst) != (e.position == v1alpha1.PositionFirst)
			return positionsDiffer || e.verb != remove && other.path.overlaps(e.path)
		})
		if isSameStep && fits {
			return i
		}
	}
	return len(groups)
}

// nextGroup returns the index of the first group that can run before all the others, or -1.
func (t *translator) nextGroup(groups []group) int {
	anyPair := func(first, second group, test func(a, b edit) bool) bool {
		t.spend(len(first) * len(second))
		return slices.ContainsFunc(first, func(a edit) bool {
			return slices.ContainsFunc(second, func(b edit) bool { return test(a, b) })
		})
	}
	for i, candidate := range groups {
		isBlocked := false
		for j, other := range groups {
			// Edits of the same place keep their order.
			mustFollow := j < i && anyPair(other, candidate, t.clash)
			if mustFollow || j != i && anyPair(candidate, other, t.misleads) {
				isBlocked = true
				break
			}
		}
		if !isBlocked {
			return i
		}
	}
	return -1
}
