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

func nextSafe(pending []step) int {
	for i, s := range pending {
		writes, isSafe := s.Writes(), true
		for j, other := range pending {
			if j != i && writes.Overlap(other.reads) || j < i && writes.Overlap(other.Writes()) {
				isSafe = false
				break
			}
		}
		if isSafe {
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
		if !other.hasTargetsOf(s.Step) || other.Action != s.Action || other.Position != s.Position && other.Position != "" && s.Position != "" {
			continue
		}
		if s.Action == rule.ActionRemove {
			earlier[i].Remove = slices.Concat(other.Remove, s.Remove)
		} else {
			earlier[i].Value = draft.JoinFragments(other.Value, s.Value)
		}
		earlier[i].Position, earlier[i].reads = cmp.Or(other.Position, s.Position), slices.Concat(other.reads, s.reads)
		return true
	}
	return false
}

func (s step) hasTargetsOf(other draft.Step) bool {
	areSame := func(a, b []celsyntax.Expr) bool { return slices.EqualFunc(a, b, celsyntax.Same) }
	return s.Each.Equal(other.Each) && areSame(s.When, other.When) && areSame(s.ContainerWhen, other.ContainerWhen)
}

func (s step) isSame(other draft.Step) bool {
	return s.hasTargetsOf(other) && s.Action == other.Action && s.Action != rule.ActionRemove && s.Action != rule.ActionDefault && celsyntax.Same(s.Value, other.Value)
}
