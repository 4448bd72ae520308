package clusterpolicy

import (
	"strconv"
	"strings"
	"time"

	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/jmespath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// textOf returns the text of a value that is a constant string.
func textOf(v jmespath.Value) (text string, ok bool) {
	return v.Constant().Text(), v.Constant().Kind() == jsontree.String
}

func isQuantity(text string) bool {
	_, ok := kubeschema.ParseQuantity(jsontree.NewString(text))
	return ok
}

func isDuration(text string) bool {
	_, err := time.ParseDuration(text)
	return err == nil && text != "0"
}

// compareQuantities returns a test of two quantities, which is false if one is other text.
func compareQuantities(operator string, a, b jmespath.Value) celsyntax.Expr {
	var tests []celsyntax.Expr
	for _, side := range []jmespath.Value{a, b} {
		if side.Type.Shape != kubeschema.Quantity {
			tests = append(tests, celsyntax.Fold(celsyntax.Call("isQuantity", side.Expr)))
		}
	}
	var test celsyntax.Expr
	switch operator {
	case operators.Greater:
		test = celsyntax.Fill("quantity(_1).isGreaterThan(quantity(_2))", a.Expr, b.Expr)
	case operators.Less:
		test = celsyntax.Fill("quantity(_1).isLessThan(quantity(_2))", a.Expr, b.Expr)
	default:
		test = celsyntax.Call(operator, celsyntax.Fill("quantity(_1).compareTo(quantity(_2))", a.Expr, b.Expr), celsyntax.Int(0))
	}
	return celsyntax.And(append(tests, celsyntax.Fold(test))...)
}

// equals translates Equals. The type of the key decides how the value is read, and a string may be a pattern.
func (c comparison) equals(key, value jmespath.Value) celsyntax.Expr {
	text, isText := textOf(value)
	switch shape := key.Type.Shape; {
	case !isText && shape == kubeschema.Quantity && value.Type.Shape == kubeschema.Quantity:
		return compareQuantities(operators.Equals, key, value)
	case !isText && shape == kubeschema.Int && value.Type.Shape == kubeschema.String:
		return celsyntax.Equals(celsyntax.Call("string", key.Expr), value.Expr)
	case !isText:
		if value.Constant() == nil && value.Type.Shape == kubeschema.String && (value.IsFreeText || !value.IsNeverNumber) {
			c.note(noteAsText)
		}
		return jmespath.Equal(key, value)
	case shape == kubeschema.Int || shape == kubeschema.Float:
		number, err := jsontree.Parse([]byte(text))
		if err != nil || number.Kind() != jsontree.Number {
			return celsyntax.Bool(false)
		}
		return jmespath.Equal(key, jmespath.Constant(number))
	case shape == kubeschema.Bool || shape.IsCollection():
		return celsyntax.Bool(false)
	default:
		return c.matches(key, value, text)
	}
}

// matches is equals for a constant string, and a key that may be a string.
func (c comparison) matches(key, value jmespath.Value, pattern string) celsyntax.Expr {
	keyText, isConstant := textOf(key)
	switch {
	case isDuration(pattern) && key.Type.Shape != kubeschema.Quantity && !isConstant:
		c.at.Refuse("Kyverno compares "+pattern+" as a duration", byHand+", with duration() or as text")
		return celsyntax.Bool(false)
	case isQuantity(pattern) && !key.IsNeverNumber:
		return compareQuantities(operators.Equals, key, value)
	case key.Type.Shape == kubeschema.Quantity, isConstant && isQuantity(keyText), pattern == "" && key.IsNeverEmpty:
		// Kyverno finds a quantity equal to nothing but a quantity, and not even to *.
		return celsyntax.Bool(false)
	case !celsyntax.HasWildcard(pattern):
		return celsyntax.Equals(key.Expr, value.Expr)
	}
	c.noteNumbers(key, pattern)
	test := celsyntax.Glob(key.Expr, pattern)
	if key.Type.Shape != kubeschema.String {
		test = celsyntax.And(celsyntax.Fill("type(_1) == string", key.Expr), test)
	}
	return test
}

// noteNumbers tells of a fault of Kyverno's that is not reproduced. It finds a key such as 123 neither equal nor unequal to other text.
func (c comparison) noteNumbers(key jmespath.Value, pattern string) {
	// A number has no letters but those of its suffix, so most patterns cannot match one anyway.
	couldMatch := strings.Trim(pattern, "*?0123456789.+-eEinumkKMGTP") == ""
	if key.Constant() == nil && !key.IsNeverNumber && couldMatch {
		c.note(noteAsText)
	}
}

func (c comparison) differs(key, value jmespath.Value) celsyntax.Expr {
	if pattern, isText := textOf(value); isText && pattern != "" && !isQuantity(pattern) {
		if keyText, isConstant := textOf(key); key.Type.Shape == kubeschema.Quantity || isConstant && isQuantity(keyText) {
			return celsyntax.Bool(false)
		}
		if key.Type.Shape == kubeschema.String || key.Type.Shape == kubeschema.Any {
			c.noteNumbers(key, "")
		}
	}
	return celsyntax.Not(c.equals(key, value))
}

// order translates GreaterThan and the like.
func (c comparison) order(operator string, key, value jmespath.Value) celsyntax.Expr {
	if text, isText := textOf(value); isText && isDuration(text) && key.Type.Shape == kubeschema.Int {
		// Kyverno takes the number for seconds.
		duration, _ := time.ParseDuration(text)
		seconds, _ := jsontree.FromValue(duration.Seconds())
		value = jmespath.Constant(seconds)
	} else if strings.HasPrefix(c.at.Get("operator").Text(), "Duration") && (key.Type.Shape != kubeschema.Int || value.Type.Shape != kubeschema.Int) {
		c.at.Refuse("of durations, only seconds in an integer are ordered here", byHand+", with duration()")
	}
	for _, side := range []jmespath.Value{key, value} {
		text, isText := textOf(side)
		if side.Type.Shape == kubeschema.Bool || side.Type.Shape.IsCollection() || isText && text == "" {
			return celsyntax.Bool(false)
		}
		if isText && !isQuantity(text) {
			c.at.Refuse("only numbers and quantities are ordered here, and "+text+" is neither", byHand+", with duration() or semver()")
			return celsyntax.Bool(false)
		}
	}
	if text, isText := textOf(value); isText && key.Type.Shape == kubeschema.Int {
		number, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			c.at.Refuse("an integer is compared with "+text, "write the value as an integer")
		}
		value = jmespath.Constant(jsontree.NewInt(number))
	}
	if key.MayBeNumber() && value.MayBeNumber() && (key.Type.Shape != kubeschema.Any || value.Type.Shape != kubeschema.Any) {
		return celsyntax.Fold(celsyntax.Call(operator, key.Expr, value.Expr))
	}
	if key.Constant() == nil && (value.Type.Shape == kubeschema.Int || value.Type.Shape == kubeschema.Float) {
		c.note(noteAsQuantity)
	}
	return compareQuantities(operator, key, value)
}
