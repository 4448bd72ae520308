package export

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// totalFunctions have a result for all arguments of the right types.
var totalFunctions = []string{
	operators.LogicalAnd, operators.LogicalOr, operators.LogicalNot, operators.Conditional, operators.NotStrictlyFalse,
	operators.Equals, operators.NotEquals, operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals,
	operators.In, operators.OptSelect, operators.OptIndex, "hasValue", "or", "orValue",
	overloads.Size, overloads.Contains, overloads.StartsWith, overloads.EndsWith,
}

// isTotal reports whether an expression is sure to have a result for any valid object.
func (c *compiler) isTotal(e *celenv.Expression) bool {
	if total, known := c.total[e]; known {
		return total
	}
	isPartial := func(node ast.NavigableExpr) bool {
		if i := c.variableIn(node); i >= 0 {
			// A policy runs only if the object of a lookup is there.
			value := c.plan.Variables[i].Expression
			return value != nil && !c.isTotal(value)
		}
		return !hasResult(node)
	}
	partial := ast.MatchDescendants(ast.NavigateAST(e.Checked.NativeRep()), isPartial)
	c.total[e] = c.plan.Kind.Builtin && !e.Uses(celenv.OldObject) && len(partial) == 0
	return c.total[e]
}

func hasResult(node ast.NavigableExpr) bool {
	operand, key := celenv.Selection(node)
	switch call := node.AsCall(); {
	case node.Kind() != ast.LiteralKind && node.Type().Kind() == types.DynKind:
		return false
	case node.Type().TypeName() == types.OptionalType.TypeName() && operand != nil:
		return true
	case node.Kind() == ast.SelectKind:
		// A list item has a name. An object's metadata may have only a generateName.
		isItemName := key == "name" && operand.Kind() != ast.SelectKind
		isAlwaysThere := isItemName || slices.Contains([]string{"metadata", "spec", kubeschema.AppContainers}, key)
		return node.AsSelect().IsTestOnly() || isAlwaysThere && node.Children()[0].Type().Kind() == types.StructKind
	case call.FunctionName() == operators.Index:
		_, list := celenv.Selection(operand)
		return list == kubeschema.AppContainers && call.Args()[1].AsLiteral() == types.IntZero
	case call.FunctionName() == operators.Add:
		return node.Type().Kind() == types.StringKind || node.Type().Kind() == types.ListKind
	default:
		return node.Kind() != ast.CallKind || slices.Contains(totalFunctions, call.FunctionName())
	}
}
