package export

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	celref "github.com/google/cel-go/common/types/ref"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// forecast is what is known of an expression's result, for any request, when the looked-up object is absent.
type forecast struct {
	// value is the result unless there is a failure, or nil if that depends on the request.
	value celref.Val
	// These are only about failures that come from the absence. mustFail implies mayFail.
	mayFail, mustFail bool
}

var failure = forecast{mayFail: true, mustFail: true}

func (f forecast) isNever(value types.Bool) bool { return f.mustFail || f.value == !value }

func (f forecast) isEmpty() bool { return f.value == types.OptionalNone }

// after returns the forecast of an expression that needs the results of some others first.
func (f forecast) after(operands ...forecast) forecast {
	for _, operand := range operands {
		if operand.mustFail {
			return failure
		}
		f.mayFail = f.mayFail || operand.mayFail
	}
	return f
}

// either is for an expression that gives one of two results.
func either(a, b forecast) forecast {
	f := forecast{mayFail: a.mayFail || b.mayFail, mustFail: a.mustFail && b.mustFail}
	switch {
	case a.mustFail:
		f.value = b.value
	case b.mustFail, a.value != nil && b.value != nil && a.value.Type() == b.value.Type() && a.value.Equal(b.value) == types.True:
		f.value = a.value
	}
	return f
}

// of takes an expression that may be nil.
func (a *absence) of(e *celenv.Expression) forecast {
	if e == nil {
		return forecast{}
	}
	return a.ofNode(ast.NavigateAST(e.Checked.NativeRep()))
}

func (a *absence) ofNode(node ast.NavigableExpr) forecast {
	if i := a.variableIn(node); i >= 0 && i < len(a.forecasts) {
		return a.forecasts[i]
	}
	var operands []forecast
	for _, child := range node.Children() {
		operands = append(operands, a.ofNode(child))
	}
	operand, _ := celenv.Selection(node)
	switch {
	case node.Kind() == ast.LiteralKind:
		return forecast{value: node.AsLiteral()}
	case operand != nil:
		return ofSelection(node, operands[0]).after(operands...)
	case node.Kind() == ast.CallKind:
		return ofCall(node.AsCall().FunctionName(), operands)
	case node.Kind() == ast.ComprehensionKind:
		// A loop needs its range, but may never run its body.
		mayFail := slices.ContainsFunc(operands, func(part forecast) bool { return part.mayFail })
		return forecast{mayFail: mayFail}.after(operands[0])
	default:
		return forecast{}.after(operands...)
	}
}

func ofSelection(node ast.Expr, from forecast) forecast {
	function := node.AsCall().FunctionName()
	switch {
	case from.value != types.NullValue && !from.isEmpty():
		return forecast{}
	case node.AsSelect().IsTestOnly():
		return forecast{value: types.False}
	case from.isEmpty(), function == operators.OptSelect, function == operators.OptIndex:
		return forecast{value: types.OptionalNone}
	default:
		return failure
	}
}

// ofCall knows the functions by which a rule tests for an object, or for a part of one.
func ofCall(function string, args []forecast) forecast {
	switch function {
	case operators.LogicalAnd:
		return ofLogic(args[0], args[1], types.False)
	case operators.LogicalOr:
		return ofLogic(args[0], args[1], types.True)
	case operators.Conditional:
		return ofChoice(args[0].value, args[1], args[2]).after(args[0])
	case "or", "orValue":
		if args[0].isEmpty() {
			return args[1].after(args[0])
		}
		return forecast{mayFail: args[1].mayFail}.after(args[0])
	case "optional.none":
		return forecast{value: types.OptionalNone}
	}
	return ofStrictCall(function, args).after(args...)
}

// ofStrictCall is for a function that needs all its arguments.
func ofStrictCall(function string, args []forecast) forecast {
	isKnown := func(arg forecast) bool { return arg.value != nil }
	switch {
	case function == operators.LogicalNot && isKnown(args[0]):
		return forecast{value: types.Bool(args[0].value == types.False)}
	case function == "hasValue" && args[0].isEmpty():
		return forecast{value: types.False}
	case function != operators.Equals && function != operators.NotEquals:
		// Most functions fail on null, and on an empty optional.
		return forecast{mayFail: slices.ContainsFunc(args, func(arg forecast) bool { return arg.value == types.NullValue || arg.isEmpty() })}
	case isKnown(args[0]) && isKnown(args[1]):
		areEqual := types.Equal(args[0].value, args[1].value) == types.True
		return forecast{value: types.Bool(areEqual == (function == operators.Equals))}
	default:
		return forecast{}
	}
}

// ofLogic is for && and ||, where one side that is decisive absorbs the other's failure.
func ofLogic(left, right forecast, decisive types.Bool) forecast {
	if left.value == decisive && !left.mayFail || right.value == decisive && !right.mayFail {
		return forecast{value: decisive}
	}
	f := forecast{mayFail: left.mayFail || right.mayFail}
	switch {
	case left.isNever(decisive) && right.isNever(decisive):
		return forecast{value: !decisive}.after(left, right)
	case left.isNever(!decisive) || right.isNever(!decisive):
		f.value = decisive
	}
	return f
}

func ofChoice(condition celref.Val, then, otherwise forecast) forecast {
	switch condition {
	case types.True:
		return then
	case types.False:
		return otherwise
	default:
		return either(then, otherwise)
	}
}
