package celenv

import (
	"slices"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
)

// CEL shares values, so a + a and [a, a] are twice as large as a at the cost of one unit. Thirty
// such steps make a value that no comparison could finish with, and CEL cannot interrupt one.

// operatorCost returns the upfront cost of a call of an operator, or nil if it can never be too high.
func operatorCost(call interpreter.InterpretableCall) func([]ref.Val) int {
	isConstant := func(arg interpreter.InterpretableV2) bool {
		_, is := arg.(interpreter.InterpretableConst)
		return is
	}
	if slices.ContainsFunc(call.Args(), isConstant) {
		return nil
	}
	switch call.Function() {
	case operators.Add:
		if overload := call.OverloadID(); overload == overloads.AddList || overload == "" {
			return concatenationCost
		}
	case operators.Equals, operators.NotEquals:
		return comparisonCost
	case operators.In:
		return membershipCost
	}
	return nil
}

func concatenationCost(args []ref.Val) int {
	if _, isList := args[0].(traits.Lister); !isList {
		return 0
	}
	return sizeOf(args[0]) + sizeOf(args[1])
}

// comparisonCost is that of the smaller value, at whose end a comparison stops.
func comparisonCost(args []ref.Val) int {
	if _, isText := args[0].(types.String); isText || sizeOf(args[0]) != sizeOf(args[1]) {
		return 0
	}
	if first := weightOf(args[0]); first <= ExpressionCostLimit {
		return first
	}
	return weightOf(args[1])
}

// membershipCost is that of comparing a map or a list with each item, which
// reads no more than all the items. CEL's own charge will do for a scalar.
func membershipCost(args []ref.Val) int {
	if _, isComposite := args[0].(traits.Iterable); !isComposite {
		return 0
	}
	if cost := weightOf(args[0]) * sizeOf(args[1]); cost <= ExpressionCostLimit {
		return cost
	}
	return weightOf(args[1])
}

// equalityOperators have no binding, since CEL's planner has nodes of its own for them.
var equalityOperators = map[string]func(a, b ref.Val) ref.Val{
	operators.Equals:    types.Equal,
	operators.NotEquals: func(a, b ref.Val) ref.Val { return types.Bool(types.Equal(a, b) != types.True) },
}
