package clusterpolicy

import (
	"cmp"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// inSafeOrder joins and orders the steps of one patch, so that none reads what an earlier one has
// written, and two that write one place keep their order. It is not ok if there is no such order.
func inSafeOrder(steps []step) (ordered []step, ok bool) {
	var pending []step
	for _, s := range steps {
		if !joinInto(pending, s) {
			pending = append(pending, s)
		}
	}
	for len(pending) > 0 {
		i := nextSafe(pending)
		if i < 0 {
			return nil, false
		}
		ordered = append(ordered, pending[i])
		pending = slices.Delete(pending, i, i+1)
	}
	return ordered, true
}

// nextSafe returns the index of the first step that can run before all the others, or -1.
func nextSafe(pending []step) int {
	for i, s := range pending {
		writes := s.Writes()
		disturbs := func(other step) bool { return writes.Overlap(other.reads) }
		mustFollow := func(earlier step) bool { return disturbs(earlier) || writes.Overlap(earlier.Writes()) }
		if !slices.ContainsFunc(pending[:i], mustFollow) && !slices.ContainsFunc(pending[i+1:], disturbs) {
			return i
		}
	}
	return -1
}

// joinInto makes a step part of an earlier one. Within one step, every value is worked out before any is written.
func joinInto(earlier []step, s step) bool {
	for i, other := range slices.Backward(earlier) {
		if other.Writes().Overlap(s.Writes()) {
			return false
		}
		positionsAgree := other.Position == s.Position || other.Position == "" || s.Position == ""
		if !other.hasTargetsOf(s.Step) || other.Action != s.Action || !positionsAgree {
			continue
		}
		if s.Action == rule.ActionRemove {
			earlier[i].Remove = slices.Concat(other.Remove, s.Remove)
		} else {
			earlier[i].Value = draft.JoinFragments(other.Value, s.Value)
		}
		earlier[i].Position = cmp.Or(other.Position, s.Position)
		earlier[i].reads = slices.Concat(other.reads, s.reads)
		return true
	}
	return false
}

func (s step) hasTargetsOf(other draft.Step) bool {
	areSame := func(a, b []celsyntax.Expr) bool { return slices.EqualFunc(a, b, celsyntax.Same) }
	return s.Each.Equal(other.Each) && areSame(s.When, other.When) && areSame(s.ContainerWhen, other.ContainerWhen)
}

// isSameSet reports whether two steps set the same value on the same targets.
func (s step) isSameSet(other draft.Step) bool {
	areSets := s.Action == rule.ActionSet && other.Action == rule.ActionSet
	return areSets && s.hasTargetsOf(other) && celsyntax.Same(s.Value, other.Value)
}
