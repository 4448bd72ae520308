package celenv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/decls"
	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
)

// upfrontCosts has the functions whose work is the product of their arguments' sizes.
// CEL charges for a call only once it has returned, and cannot interrupt it, so two
// large values of an object could keep one call busy for minutes. For these, the cost
// is worked out before the call.
//
// The rates are CEL's own: a unit for ten bytes of text, times four bytes of a pattern.
// indexOf and lastIndexOf get a thousand comparisons for a unit, since CEL takes a
// search for text to be linear, and it mostly is.
var upfrontCosts = map[string]func(args []ref.Val) int{
	"sets.contains":   productCost(1),
	"sets.equivalent": productCost(1),
	"sets.intersects": productCost(1),
	"indexOf":         productCost(1000),
	"lastIndexOf":     productCost(1000),
	"matches":         productCost(10 * 4),
	"find":            productCost(10 * 4),
	"findAll":         productCost(10 * 4),
	"join":            productCost(10),
	"replace":         replaceCost,
}

func productCost(perUnit int) func([]ref.Val) int {
	return func(args []ref.Val) int {
		if len(args) < 2 {
			return 0
		}
		return sizeOf(args[0]) * sizeOf(args[1]) / perUnit
	}
}

// replaceCost is that of the text which replace(old, new) or replace(old, new, most) inserts.
func replaceCost(args []ref.Val) int {
	text, _ := args[0].(types.String)
	old, _ := args[1].(types.String)
	count := strings.Count(string(text), string(old))
	if most, ok := args[len(args)-1].(types.Int); ok && most >= 0 {
		count = min(count, int(most))
	}
	return count * sizeOf(args[2]) / 10
}

func sizeOf(value ref.Val) int {
	if sized, ok := value.(traits.Sizer); ok {
		size, _ := sized.Size().(types.Int)
		return int(size)
	}
	return 0
}

// refuseCostlyCalls stops an evaluation before a call that alone is over the cost limit.
func refuseCostlyCalls(env *cel.Env) cel.ProgramOption {
	return cel.CustomDecoratorV2(func(node interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
		call, ok := node.(interpreter.InterpretableCall)
		if !ok || upfrontCosts[call.Function()] == nil {
			return node, nil
		}
		binding, err := bindingOf(env, call.Function())
		if err != nil {
			return nil, err
		}
		cost := upfrontCosts[call.Function()]
		invokeIfAffordable := func(args ...ref.Val) ref.Val {
			if cost(args) > ExpressionCostLimit {
				// This is how CEL itself stops an evaluation. It recovers, and returns the error.
				panic(interpreter.EvalCancelledError{Cause: interpreter.CostLimitExceeded})
			}
			return invoke(binding, args)
		}
		return interpreter.NewCall(call.ID(), call.Function(), call.OverloadID(), call.Args(), invokeIfAffordable), nil
	})
}

// bindingOf returns the binding that chooses among a function's overloads.
func bindingOf(env *cel.Env, function string) (*functions.Overload, error) {
	bindings, err := env.Functions()[function].Bindings()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(bindings, func(binding *functions.Overload) bool { return binding.Operator == function })
	if i < 0 {
		return nil, fmt.Errorf("CEL has no binding for %s", function)
	}
	return bindings[i], nil
}

func invoke(binding *functions.Overload, args []ref.Val) ref.Val {
	switch {
	case !args[0].Type().HasTrait(binding.OperandTrait):
		return decls.MaybeNoSuchOverload(binding.Operator, args...)
	case len(args) == 2 && binding.Binary != nil:
		return binding.Binary(args[0], args[1])
	default:
		return binding.Function(args...)
	}
}
