package draft

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// simplified returns a rule without the conditions that its other fields can say, and without
// the steps that never run. If it can match no write, it has no steps. t is the type of its objects.
func simplified(r Rule, t *kubeschema.Type) Rule {
	r.When = withoutImplied(celsyntax.Conjuncts(r.When...))
	r.Match.Operations, r.When = operationsOf(r.Match.Operations, r.When)
	var steps []Step
	for _, step := range r.Steps {
		step.When = withoutImplied(celsyntax.Conjuncts(step.When...))
		step.ContainerWhen = celsyntax.Conjuncts(step.ContainerWhen...)
		if !slices.ContainsFunc(slices.Concat(r.When, step.When, step.ContainerWhen), celsyntax.IsFalse) {
			step.Action, step.When = asDefault(step, step.When, t)
			steps = append(steps, step)
		}
	}
	if len(steps) == 1 {
		steps[0].Action, r.When = asDefault(steps[0], r.When, t)
	}
	r.Steps = steps
	// Such a test may also be what keeps another condition from reading an absent list.
	if len(r.When) == 1 && onlyAsksForItems(r.When[0], steps) {
		r.When = nil
	}
	return r
}

// operationsOf takes the conditions that depend on the operation alone, and gives the operations for which they hold.
func operationsOf(matched []v1alpha1.Operation, when []celsyntax.Expr) (operations []v1alpha1.Operation, others []celsyntax.Expr) {
	both := []v1alpha1.Operation{v1alpha1.OperationCreate, v1alpha1.OperationUpdate}
	operations = slices.DeleteFunc(slices.Clone(both), func(operation v1alpha1.Operation) bool {
		return len(matched) > 0 && !slices.Contains(matched, operation)
	})
	for _, test := range when {
		onCreate, onUpdate := given(test, v1alpha1.OperationCreate), given(test, v1alpha1.OperationUpdate)
		if celsyntax.Constant(onCreate) == nil || celsyntax.Constant(onUpdate) == nil {
			others = append(others, test)
			continue
		}
		operations = slices.DeleteFunc(operations, func(operation v1alpha1.Operation) bool {
			return !celsyntax.IsTrue(given(test, operation))
		})
	}
	switch len(operations) {
	case 0:
		return nil, []celsyntax.Expr{celsyntax.Bool(false)}
	case len(both):
		return nil, others
	default:
		return operations, others
	}
}

// given returns what a test comes to in a request with some operation.
func given(test celsyntax.Expr, operation v1alpha1.Operation) celsyntax.Expr {
	return celsyntax.Fold(celsyntax.Rewrite(test, func(e celsyntax.Expr) celsyntax.Expr {
		if operand, key := celenv.Selection(e); key == "operation" && operand.AsIdent() == celenv.Request && celsyntax.Function(e) == "" {
			return celsyntax.String(string(operation))
		}
		return e
	}))
}

// asDefault makes a default of a step that writes one value, and only if that is absent.
// It returns the step's action, and those of some conditions that are still needed.
func asDefault(step Step, when []celsyntax.Expr, t *kubeschema.Type) (rule.Action, []celsyntax.Expr) {
	writes := step.Writes()
	if step.Action == rule.ActionRemove || len(writes) != 1 {
		return step.Action, when
	}
	// Under default, a map or a list with an identity is still merged into one that is there.
	written := t.At(step.Each).Child(writes[0][len(step.Each.MapKeys()):]...)
	if written.Shape.IsCollection() || written.Shape == kubeschema.Any && !isScalar(step.Value) {
		return step.Action, when
	}
	variable := celenv.Object
	if len(step.Each) > 0 {
		variable = celenv.Self
	}
	others := slices.DeleteFunc(slices.Clone(when), func(test celsyntax.Expr) bool {
		absent, ok := celsyntax.Absence(test)
		return ok && absent.Variable == variable && slices.Equal(slices.Concat(step.Each.MapKeys(), absent.Keys), writes[0])
	})
	if len(others) == len(when) {
		return step.Action, when
	}
	return rule.ActionDefault, others
}

// isScalar reports whether the one leaf of a fragment is a literal string, number or boolean.
func isScalar(fragment celsyntax.Expr) bool {
	if entries := celsyntax.Entries(fragment); len(entries) > 0 {
		return isFragmentMap(fragment) && isScalar(entries[0].Value)
	}
	return celsyntax.Constant(fragment).IsScalar()
}
