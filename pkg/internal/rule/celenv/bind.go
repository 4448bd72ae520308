package celenv

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
)

// keepBoundListsUnchanged works around a fault of cel.bind. CEL keeps a bound value as it keeps
// the result of a loop, and so swaps an empty list for one that + appends to in place. In
// cel.bind(a, [], (a + [1]).size() + a.size()), both sizes would be 1. So in an expression
// that binds a name, only a loop's own + may append in place.
func keepBoundListsUnchanged(checked *ast.AST) interpreter.InterpretableDecoratorV2 {
	sums := map[int64]bool{}
	if usesBind(checked) {
		for _, sum := range ast.MatchDescendants(ast.NavigateAST(checked), ast.FunctionMatcher(operators.Add)) {
			sums[sum.ID()] = !addsToLoopResult(sum)
		}
	}
	return func(node interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
		call, isCall := node.(interpreter.InterpretableCall)
		if !isCall || !sums[call.ID()] {
			return node, nil
		}
		return interpreter.NewCall(call.ID(), call.Function(), call.OverloadID(), call.Args(), addToCopy), nil
	}
}

func usesBind(checked *ast.AST) bool {
	for _, macro := range checked.SourceInfo().MacroCalls() {
		if macro.AsCall().FunctionName() == "bind" {
			return true
		}
	}
	return false
}

// addsToLoopResult reports whether a sum is the step by which a loop builds its result.
func addsToLoopResult(sum ast.NavigableExpr) bool {
	for part, found := sum, true; found; part, found = part.Parent() {
		if part.Kind() == ast.ComprehensionKind && !isBinding(part.AsComprehension()) {
			return sum.AsCall().Args()[0].AsIdent() == part.AsComprehension().AccuVar()
		}
	}
	return false
}

// isBinding reports whether a loop only gives a name to a value. It never runs, and has
// the value as the start of its result. That is how CEL writes cel.bind, optMap and sortBy.
func isBinding(loop ast.ComprehensionExpr) bool {
	return loop.LoopCondition().AsLiteral() == types.False
}

func addToCopy(args ...ref.Val) ref.Val {
	stopIfOverLimit(concatenationCost(args))
	left := args[0]
	if list, isMutable := left.(traits.MutableLister); isMutable {
		left = list.ToImmutableList()
	}
	adder, ok := left.(traits.Adder)
	if !ok {
		return types.MaybeNoSuchOverloadErr(left)
	}
	return adder.Add(args[1])
}
