package export

import (
	"slices"

	"github.com/google/cel-go/common/types"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// absence tells what a rule does in the webhook when the object that it looks up is absent.
type absence struct {
	*compiled
	// forecasts has the forecast of each of the rule's variables.
	forecasts []forecast
}

func newAbsence(r *compiled, lookup *rule.Lookup) *absence {
	a := &absence{compiled: r}
	for _, d := range r.plan.Variables {
		switch {
		case d.Name != lookup.Variable:
			a.forecasts = append(a.forecasts, a.of(d.Expression))
		case lookup.Optional:
			a.forecasts = append(a.forecasts, forecast{value: types.NullValue})
		default:
			a.forecasts = append(a.forecasts, failure)
		}
	}
	return a
}

// changesNothing reports whether, for every object, the rule fails or makes no edit.
func (a *absence) changesNothing() bool {
	if a.of(a.plan.When).isNever(types.True) || slices.ContainsFunc(a.steps, a.alwaysFails) {
		return true
	}
	return !slices.ContainsFunc(a.steps, func(s *step) bool { return !a.isIdle(s) })
}

// mayFail reports whether the absence could be what makes the rule fail.
func (a *absence) mayFail() bool {
	match := a.of(a.plan.When)
	if match.mayFail || match.isNever(types.True) {
		return match.mayFail
	}
	for _, s := range a.steps {
		if when := a.of(s.When); !when.mayFail && when.isNever(types.True) {
			continue
		}
		for e := range s.Expressions() {
			if a.of(e).mayFail {
				return true
			}
		}
	}
	return false
}

// alwaysFails reports whether a step fails on every object, which takes back the other steps' edits.
func (a *absence) alwaysFails(s *step) bool {
	filter := s.Containers
	hasTarget := len(s.Each) == 0 && (filter == nil ||
		slices.Contains(filter.Types, v1alpha1.ContainerApp) && len(filter.Names)+len(filter.ExcludeNames)+len(filter.Images) == 0)
	setFails := s.When == nil && s.Action == rule.ActionSet && a.holdsFailure(s.Fragment)
	return hasTarget && (a.of(s.When).mustFail || setFails)
}

// isIdle reports whether a step fails or makes no edit, for each of its targets.
func (a *absence) isIdle(s *step) bool {
	switch {
	case a.of(s.When).isNever(types.True):
		return true
	case s.Action == rule.ActionRemove:
		return false
	default:
		// A set evaluates all its expressions, and a default only those whose results could be written.
		return s.Action == rule.ActionSet && a.holdsFailure(s.Fragment) || a.writesNothing(s.Fragment)
	}
}

func (a *absence) holdsFailure(f *merge.Fragment) bool {
	return a.of(f.Expr).mustFail || slices.ContainsFunc(f.Items, a.holdsFailure) ||
		slices.ContainsFunc(f.Fields, func(field merge.Field) bool { return a.holdsFailure(field.Value) })
}

// writesNothing reports whether all that a fragment could write is a result that fails or is empty.
func (a *absence) writesNothing(f *merge.Fragment) bool {
	switch {
	case f.Expr != nil:
		return a.of(f.Expr).mustFail || a.of(f.Expr).isEmpty()
	case f.Literal != nil:
		return false
	case len(f.Items) > 0:
		// A default leaves an item that is there as it is, and needs every part of one that is not.
		return !slices.ContainsFunc(f.Items, func(item *merge.Fragment) bool { return !a.holdsFailure(item) })
	default:
		return !slices.ContainsFunc(f.Fields, func(field merge.Field) bool { return !a.writesNothing(field.Value) })
	}
}
