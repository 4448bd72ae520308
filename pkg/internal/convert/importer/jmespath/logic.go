package jmespath

import (
	"fmt"

	"github.com/google/cel-go/common/operators"
	gojmespath "github.com/kyverno/go-jmespath"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// test translates a node of which only the truth matters.
func (t *translator) test(node gojmespath.ASTNode, current Value) celsyntax.Expr {
	children := node.Children
	switch node.NodeType {
	case gojmespath.ASTAndExpression:
		return celsyntax.And(t.test(children[0], current), t.test(children[1], current))
	case gojmespath.ASTOrExpression:
		return celsyntax.Or(t.test(children[0], current), t.test(children[1], current))
	case gojmespath.ASTNotExpression:
		return celsyntax.Not(t.test(children[0], current))
	case gojmespath.ASTComparator:
		a, b := t.concrete(t.eval(children[0], current)), t.concrete(t.eval(children[1], current))
		if a.MayBeNumber() && b.MayBeNumber() && !a.IsAbsent() && !b.IsAbsent() {
			t.ComparesNumbers()
		}
		return compare(fmt.Sprint(node.Value), a, b)
	default:
		return t.eval(node, current).IsTrue()
	}
}

// and translates "a && b" where its value matters. That is a if a is false, so it has one type only if both are booleans.
func (t *translator) and(node gojmespath.ASTNode, current Value) Value {
	operands := t.evalAll(node.Children, current)
	for _, operand := range operands {
		if operand.Type.Shape != kubeschema.Bool || operand.Presence != nil || !operand.HasOneType() {
			return t.refuse("this && has a value of no one type", "compare each side with something, or add a || after it")
		}
	}
	return boolean(celsyntax.And(operands[0].IsTrue(), operands[1].IsTrue()))
}

// alternative translates one side of a ||. There, "test && a || b" is how JMESPath spells a conditional.
func (t *translator) alternative(node gojmespath.ASTNode, current Value) Value {
	if node.NodeType != gojmespath.ASTAndExpression {
		return t.eval(node, current)
	}
	test, then := t.test(node.Children[0], current), t.concrete(t.eval(node.Children[1], current)).Resolved()
	if then.Type.Shape == kubeschema.Bool {
		return boolean(celsyntax.And(test, then.IsTrue()))
	}
	then.IsNeverEmpty = then.IsNeverEmpty || celsyntax.IsTrue(then.IsTrue())
	return then.within(Value{Presence: test})
}

// compare translates a comparison. The operator is the name of the library's token, whose type it does not export.
func compare(operator string, a, b Value) celsyntax.Expr {
	switch operator {
	case "tEQ":
		return equal(a, b)
	case "tNE":
		return celsyntax.Not(equal(a, b))
	}
	function := map[string]string{
		"tLT": operators.Less, "tLTE": operators.LessEquals, "tGT": operators.Greater, "tGTE": operators.GreaterEquals,
	}[operator]
	return Both(a, b, func(a, b Value) celsyntax.Expr {
		// JMESPath orders nothing but numbers.
		if !a.MayBeNumber() || !b.MayBeNumber() {
			return celsyntax.Bool(false)
		}
		return celsyntax.Fold(celsyntax.Call(function, a.Expr, b.Expr))
	})
}

// MayBeNumber reports whether the value is a number, or has no schema.
func (v Value) MayBeNumber() bool {
	return v.Type.Shape == kubeschema.Int || v.Type.Shape == kubeschema.Float || v.Type.Shape == kubeschema.Any
}

// Both is Satisfies for a test of two values.
func Both(a, b Value, test func(a, b Value) celsyntax.Expr) celsyntax.Expr {
	return a.Satisfies(func(a Value) celsyntax.Expr {
		return b.Satisfies(func(b Value) celsyntax.Expr { return test(a, b) })
	})
}

func equal(a, b Value) celsyntax.Expr {
	areNull := celsyntax.And(celsyntax.Not(a.IsPresent()), celsyntax.Not(b.IsPresent()))
	return celsyntax.Or(Both(a, b, Equal), areNull)
}

// Equal returns the test that two values, which are present, are the same JSON.
func Equal(a, b Value) celsyntax.Expr {
	if a.Constant() != nil && b.Constant() == nil {
		a, b = b, a
	}
	isEmpty := b.Constant() != nil && celsyntax.IsFalse(b.IsTrue())
	switch left, right := family(a.Type), family(b.Type); {
	case left != right && left != kubeschema.Any && right != kubeschema.Any:
		return celsyntax.Bool(false)
	case isEmpty && a.IsNeverEmpty:
		return celsyntax.Bool(false)
	case a.Constant() != nil:
		return celsyntax.Equals(a.Expr, b.Expr)
	case left == kubeschema.Bool && b.Constant() != nil:
		return celsyntax.Choose(b.Expr, a.Expr, celsyntax.Not(a.Expr))
	case left.IsCollection() && isEmpty:
		return celsyntax.Fill("size(_1) == 0", a.dynamic().Expr)
	case a.Type.Shape != b.Type.Shape && a.Type.Shape == kubeschema.Int || left.IsCollection():
		return celsyntax.Fill("dyn(_1) == _2", a.Expr, b.Expr)
	default:
		return celsyntax.Equals(a.Expr, b.Expr)
	}
}

// family returns the type of JSON that a type has in a cluster, or Any if it can have several.
func family(t *kubeschema.Type) kubeschema.Shape {
	switch t.Shape {
	case kubeschema.Float:
		return kubeschema.Int
	case kubeschema.Quantity:
		return kubeschema.String
	case kubeschema.Struct:
		return kubeschema.Map
	case kubeschema.IntOrString:
		return kubeschema.Any
	default:
		return t.Shape
	}
}
