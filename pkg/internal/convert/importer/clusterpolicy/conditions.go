package clusterpolicy

import (
	"fmt"
	"strings"

	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/jmespath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// conditions translates preconditions: any and all, or a list of which all must hold.
func (c *converter) conditions(scope jmespath.Scope, source draft.Field) celsyntax.Expr {
	each := func(list draft.Field) []celsyntax.Expr {
		var tests []celsyntax.Expr
		for _, condition := range list.Items() {
			tests = append(tests, c.condition(scope, condition))
		}
		return tests
	}
	if source.Value.Kind() == jsontree.Array {
		return celsyntax.And(each(source)...)
	}
	source.Only("any", "all")
	some := celsyntax.Bool(true)
	if alternatives := each(source.Get("any")); len(alternatives) > 0 {
		some = celsyntax.Or(alternatives...)
	}
	return celsyntax.And(some, celsyntax.And(each(source.Get("all"))...))
}

// condition translates one. With null on either side every operator is false in Kyverno, NotEquals too.
func (c *converter) condition(scope jmespath.Scope, source draft.Field) celsyntax.Expr {
	source.Only("key", "operator", "value", "message")
	key, value := valueOf(scope, source.Get("key")), valueOf(scope, source.Get("value"))
	comparison := comparison{converter: c, at: source}
	test := comparison.operator(source.Get("operator"))
	for _, side := range []jmespath.Value{key, value} {
		side = side.Resolved()
		if side.CheckWhole(source) && !side.IsNullIfAbsent {
			c.noteAbsence(side.IsPresent())
		}
	}
	if source.Err() != nil {
		return celsyntax.Bool(true)
	}
	whole := jmespath.Both(key, value, test)
	if strings.EqualFold(source.Get("operator").Text(), "NotEquals") {
		// This is the exception: a key differs from a value that is null.
		whole = celsyntax.Or(whole, celsyntax.And(key.IsPresent(), isNull(value)))
	}
	return whole
}

func isNull(value jmespath.Value) celsyntax.Expr {
	return celsyntax.And(celsyntax.Bool(value.Resolved().IsNullIfAbsent), celsyntax.Not(value.IsPresent()))
}

// comparison translates Kyverno's operators, on values that are present.
type comparison struct {
	*converter
	at draft.Field
}

func (c comparison) operator(name draft.Field) func(key, value jmespath.Value) celsyntax.Expr {
	ordered := func(operator string) func(key, value jmespath.Value) celsyntax.Expr {
		return func(key, value jmespath.Value) celsyntax.Expr { return c.order(operator, key, value) }
	}
	// The operators that start with Duration are older names, which compare numbers and durations as the others do.
	switch strings.Replace(strings.ToLower(name.Text()), "duration", "", 1) {
	case "equals", "equal":
		return c.equals
	case "notequals", "notequal":
		return c.differs
	case "anyin":
		return c.membership(someItem, true)
	case "allin", "in":
		return c.membership(everyItem, true)
	case "anynotin", "notin":
		return c.membership(someItem, false)
	case "allnotin":
		return c.membership(everyItem, false)
	case "greaterthan":
		return ordered(operators.Greater)
	case "greaterthanorequals":
		return ordered(operators.GreaterEquals)
	case "lessthan":
		return ordered(operators.Less)
	case "lessthanorequals":
		return ordered(operators.LessEquals)
	default:
		name.Refuse(fmt.Sprintf("the operator %q has no translation", name.Text()), byHand+", with a condition in CEL")
		return nil
	}
}
