package celenv

import (
	"fmt"
	"math"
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

// upfrontCosts has the API server's functions whose work grows faster than their arguments.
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
	"quantity":        quantityCost,
	"isQuantity":      isQuantityCost,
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
		// A product of true sizes could overflow.
		return int(min(size, math.MaxInt32))
	}
	return 0
}

// refuseCostlyCalls stops an evaluation before a call that alone is over the cost limit.
func refuseCostlyCalls(env *cel.Env) cel.ProgramOption {
	return cel.CustomDecoratorV2(func(node interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
		call, ok := node.(interpreter.InterpretableCall)
		if !ok {
			return node, nil
		}
		cost, overload := upfrontCosts[call.Function()], call.OverloadID()
		if own := ownCosts[call.Function()]; own != nil {
			cost, overload = own, ownOverload(call.Function())
		}
		if cost == nil {
			cost = operatorCost(call)
		}
		if cost == nil {
			return node, nil
		}
		binding, err := bindingOf(env, call.Function())
		if err != nil {
			return nil, err
		}
		invokeIfAffordable := func(args ...ref.Val) ref.Val {
			stopIfOverLimit(cost(args))
			return invoke(binding, args)
		}
		return adaptParsedText(interpreter.NewCall(call.ID(), call.Function(), overload, call.Args(), invokeIfAffordable)), nil
	})
}

func stopIfOverLimit(cost int) {
	if cost > ExpressionCostLimit {
		// This is how CEL itself stops an evaluation. It recovers, and returns the error.
		panic(interpreter.EvalCancelledError{Cause: interpreter.CostLimitExceeded})
	}
}

// ownOverload is the overload under which every call of a function in ownCosts is charged. CEL
// finds a cost by the overload, and a call has none if the types of its arguments leave a choice.
func ownOverload(function string) string { return "@cost_of_" + function }

// ownCostsLibrary has every program charge the costs in ownCosts.
type ownCostsLibrary struct{}

func (ownCostsLibrary) CompileOptions() []cel.EnvOption { return nil }

func (ownCostsLibrary) ProgramOptions() []cel.ProgramOption {
	var trackers []interpreter.CostTrackerOption
	for function, cost := range ownCosts {
		charge := func(args []ref.Val, _ ref.Val) *uint64 { return new(uint64(1 + cost(args))) }
		trackers = append(trackers, interpreter.OverloadCostTracker(ownOverload(function), charge))
	}
	return []cel.ProgramOption{cel.CostTrackerOptions(trackers...)}
}

// bindingOf returns the binding that chooses among a function's overloads.
func bindingOf(env *cel.Env, function string) (*functions.Overload, error) {
	if operator := equalityOperators[function]; operator != nil {
		return &functions.Overload{Operator: function, Binary: operator}, nil
	}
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
	case len(args) == 1 && binding.Unary != nil:
		return binding.Unary(args[0])
	case len(args) == 2 && binding.Binary != nil:
		return binding.Binary(args[0], args[1])
	default:
		return binding.Function(args...)
	}
}
