package celsyntax

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// IsTrue reports whether an expression is the literal true.
func IsTrue(e Expr) bool { return e.AsLiteral() == types.True }

// IsFalse reports whether an expression is the literal false.
func IsFalse(e Expr) bool { return e.AsLiteral() == types.False }

// And joins tests with &&, and leaves out those that cannot change the result. With none it is true.
func And(tests ...Expr) Expr { return combine(operators.LogicalAnd, tests, true) }

// Or joins tests with ||, and leaves out those that cannot change the result. With none it is false.
func Or(tests ...Expr) Expr { return combine(operators.LogicalOr, tests, false) }

func combine(operator string, tests []Expr, neutral bool) Expr {
	var kept []Expr
	seen := map[string]bool{Format(Bool(neutral)): true}
	for _, whole := range tests {
		for _, test := range Operands(operator, whole) {
			if test.AsLiteral() == types.Bool(!neutral) {
				return test
			}
			if text := Format(test); !seen[text] {
				seen[text] = true
				kept = append(kept, test)
			}
		}
	}
	return chain(operator, kept, Bool(neutral))
}

// chain joins operands from the left, so that they print with no parentheses.
func chain(operator string, operands []Expr, ifNone Expr) Expr {
	if len(operands) == 0 {
		return ifNone
	}
	joined := operands[0]
	for _, operand := range operands[1:] {
		joined = Call(operator, joined, operand)
	}
	return joined
}

// Operands returns a, b and c for a && b && c, or for another operator. For an
// expression that is no such chain it returns just that expression.
func Operands(operator string, e Expr) []Expr {
	if Function(e) != operator {
		return []Expr{e}
	}
	return append(Operands(operator, Args(e)[0]), Operands(operator, Args(e)[1])...)
}

// Conjuncts returns the tests that must all hold for some others to hold. It has none if they always do.
func Conjuncts(tests ...Expr) []Expr {
	all := And(tests...)
	if IsTrue(all) {
		return nil
	}
	return Operands(operators.LogicalAnd, all)
}

// Not returns the opposite of a test.
func Not(test Expr) Expr {
	if IsTrue(test) || IsFalse(test) {
		return Bool(IsFalse(test))
	}
	switch Function(test) {
	case operators.LogicalNot:
		return Args(test)[0]
	case operators.Equals:
		return Call(operators.NotEquals, Args(test)...)
	case operators.NotEquals:
		return Call(operators.Equals, Args(test)...)
	default:
		return Call(operators.LogicalNot, test)
	}
}

// Equals returns a == b. Both must be present.
func Equals(a, b Expr) Expr {
	left, right := Constant(a), Constant(b)
	switch {
	case left != nil && right != nil:
		return Bool(jsontree.Equal(left, right))
	case a.Kind() == ast.SelectKind && Same(a, b):
		return Bool(true)
	case left != nil:
		return Call(operators.Equals, b, a)
	default:
		return Call(operators.Equals, a, b)
	}
}

// OneOf returns the test that a string is one of some texts.
func OneOf(subject Expr, texts []string) Expr {
	switch len(texts) {
	case 0:
		return Bool(false)
	case 1:
		return Equals(subject, String(texts[0]))
	default:
		return Fold(Call(operators.In, subject, Strings(texts)))
	}
}

// Choose returns test ? then : otherwise, or something simpler that has the same value.
func Choose(test, then, otherwise Expr) Expr {
	switch {
	case IsTrue(test) || Same(then, otherwise):
		return then
	case IsFalse(test):
		return otherwise
	case IsFalse(otherwise):
		return And(test, then)
	case IsTrue(otherwise):
		return Or(Not(test), then)
	case IsFalse(then):
		return And(Not(test), otherwise)
	case IsTrue(then):
		return Or(test, otherwise)
	default:
		return Call(operators.Conditional, test, then, otherwise)
	}
}

// Exists returns the test that some item of a list passes a test, in which the item has a name.
func Exists(list Expr, name string, test Expr) Expr {
	switch {
	case IsFalse(test):
		return test
	case IsTrue(test):
		return Fold(Fill("size(_1) > 0", list))
	default:
		return Fold(Method(list, "exists", Ident(name), test))
	}
}
