package jmespath

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// or returns "v || other". It keeps the two apart, since they often differ in type, as in "hostNetwork || ”".
func (v Value) or(other Value) Value {
	if v.fallback != nil {
		other = v.fallback.or(other)
		v.fallback = nil
	}
	other.IsNullIfAbsent = true
	switch truth := v.IsTrue(); {
	case celsyntax.IsTrue(truth):
		return v
	case celsyntax.IsFalse(truth):
		return other
	}
	v.fallback = &other
	return v
}

// OrIfAbsent returns another value where this one is absent or cannot be had. An empty one stays.
func (v Value) OrIfAbsent(other Value) Value {
	v = v.Resolved()
	if v.Expr == nil {
		return v
	}
	if needs := celsyntax.And(v.Needs...); !celsyntax.IsTrue(needs) {
		v.Presence, v.Optional, v.Needs, v.isEmptyIfAbsent = celsyntax.And(needs, v.presence()), nil, nil, false
	}
	wasNeverEmpty := v.IsNeverEmpty
	v.IsNeverEmpty = true
	either := v.or(other)
	if either.HasOneType() {
		either = either.Resolved()
		either.IsNeverEmpty = either.IsNeverEmpty && wasNeverEmpty
	}
	return either
}

// empties returns the values of the type that JMESPath takes for false, as far as this value can have them.
func (v Value) empties() []Value {
	text, list, m := Constant(jsontree.NewString("")), List(nil), Map(nil)
	no := Constant(jsontree.NewBool(false))
	switch {
	case v.IsNeverEmpty:
		return nil
	case v.Type.Shape == kubeschema.Any:
		return []Value{text, no, list, m}
	case v.Type.Shape == kubeschema.Struct:
		return []Value{m}
	}
	if empty, ok := v.empty(); ok {
		return []Value{empty}
	}
	return nil
}

// empty returns the empty value of the type, if CEL can spell it.
func (v Value) empty() (Value, bool) {
	switch v.Type.Shape {
	case kubeschema.String:
		return Constant(jsontree.NewString("")), true
	case kubeschema.Bool:
		return Constant(jsontree.NewBool(false)), true
	case kubeschema.List:
		return List(nil), true
	case kubeschema.Map:
		return Map(nil), true
	default:
		return Value{}, false
	}
}

// orElse returns CEL for the value or, if that is absent, for another.
func (v Value) orElse(other celsyntax.Expr) celsyntax.Expr {
	switch {
	case v.Presence == nil, v.isEmptyIfAbsent && celsyntax.Same(other, celsyntax.List()):
		return v.Expr
	case v.Optional != nil:
		return celsyntax.Method(v.Optional, "orValue", other)
	default:
		return celsyntax.Choose(v.Presence, v.Expr, other)
	}
}

// OrEmpty returns CEL for a list, which gives an empty one if it is absent. Any fallback must be empty too.
func (v Value) OrEmpty() celsyntax.Expr { return v.orElse(celsyntax.List()) }

// isNoneOf returns the test that the value, but for any fallback, is present and is none of some empty values.
func (v Value) isNoneOf(empties []Value) celsyntax.Expr {
	subject, tests := v.Expr, []celsyntax.Expr{v.presence()}
	if empty, ok := v.empty(); ok && len(empties) > 0 {
		subject, tests = v.orElse(empty.Expr), nil
	}
	for _, empty := range empties {
		switch v.Type.Shape {
		case kubeschema.Bool:
			tests = append(tests, subject)
		case kubeschema.List, kubeschema.Map:
			tests = append(tests, celsyntax.Fold(celsyntax.Fill("size(_1) > 0", subject)))
		case kubeschema.Struct:
			tests = append(tests, celsyntax.Fill("size(dyn(_1)) > 0", subject))
		default:
			tests = append(tests, celsyntax.Not(celsyntax.Equals(subject, empty.Expr)))
		}
	}
	return celsyntax.And(tests...)
}

// IsTrue returns the test that JMESPath takes the value for true.
func (v Value) IsTrue() celsyntax.Expr {
	truth := v.presence()
	if v.Expr != nil {
		truth = v.isNoneOf(v.empties())
	}
	if v.fallback != nil {
		truth = celsyntax.Or(truth, v.fallback.IsTrue())
	}
	return celsyntax.And(celsyntax.And(v.Needs...), truth)
}

// Satisfies returns the condition that the value is present and passes a test. The
// test gets values that are present and have no fallback, and must fold constants.
func (v Value) Satisfies(test func(Value) celsyntax.Expr) celsyntax.Expr {
	otherwise := celsyntax.Bool(false)
	if v.fallback != nil {
		otherwise = v.fallback.Satisfies(test)
	}
	return celsyntax.And(celsyntax.And(v.Needs...), v.decides(test, otherwise))
}

func (v Value) decides(test func(Value) celsyntax.Expr, otherwise celsyntax.Expr) celsyntax.Expr {
	if v.IsAbsent() {
		return otherwise
	}
	if v.Presence == nil && v.fallback == nil {
		return test(v.first())
	}
	// It reads best to let a constant stand in for the absent value, where the test gives the same for it.
	var passedOver []Value
	if v.fallback != nil {
		passedOver = slices.DeleteFunc(v.empties(), func(empty Value) bool { return celsyntax.Same(test(empty), otherwise) })
	}
	if standIn, ok := v.standIn(); ok && len(passedOver) == 0 && v.keysOf == nil && celsyntax.Same(test(standIn), otherwise) {
		filled := v.first()
		filled.Expr, filled.IsNeverEmpty = v.orElse(standIn.Expr), false
		return test(filled)
	}
	return celsyntax.Choose(v.isNoneOf(passedOver), test(v.first()), otherwise)
}

// standIn returns a constant that has the value's type: its fallback, or else the empty value.
func (v Value) standIn() (Value, bool) {
	if v.Optional == nil && !v.isEmptyIfAbsent {
		return Value{}, false
	}
	if v.fallback != nil && v.fallback.Constant() != nil && v.fallback.Type.Shape == v.Type.Shape {
		return *v.fallback, true
	}
	return v.empty()
}

// HasOneType reports whether CEL can give the value and its fallback as one.
func (v Value) HasOneType() bool {
	if v.fallback == nil {
		return true
	}
	a, b := v.Type.Shape, v.fallback.Type.Shape
	isDynamic := func(shape kubeschema.Shape) bool {
		return shape == kubeschema.Any || shape == kubeschema.Quantity || shape == kubeschema.IntOrString
	}
	return v.fallback.HasOneType() && (a == b || isDynamic(a) || isDynamic(b))
}

// Resolved returns the value with any fallback written into its Expr.
func (v Value) Resolved() Value {
	if v.fallback == nil {
		return v
	}
	other := v.fallback.Resolved()
	hasOneType := v.HasOneType()
	v.fallback = nil
	if v.Expr == nil || other.Expr == nil || other.IsAbsent() {
		v.IsNullIfAbsent = true
		return v
	}
	either := Value{
		Type: v.Type, Needs: v.Needs, IsNullIfAbsent: true, item: v.item,
		IsFreeText: v.IsFreeText || other.IsFreeText, IsNeverNumber: v.IsNeverNumber,
		IsNeverEmpty: len(other.empties()) == 0 || celsyntax.IsTrue(other.IsTrue()),
	}
	if celsyntax.Same(other.Expr, celsyntax.List()) {
		either.IsValidated = v.IsValidated
	}
	passedOver := slices.DeleteFunc(v.empties(), func(empty Value) bool { return celsyntax.Same(empty.Expr, other.Expr) })
	if v.Type.Shape == kubeschema.Any && other.Constant() != nil {
		// A field with no schema is taken to have the type of its fallback.
		passedOver = slices.DeleteFunc(passedOver, func(empty Value) bool { return empty.Type.Shape != other.Type.Shape })
	}
	if !hasOneType {
		either.Type, other.Expr, other.Optional = kubeschema.Untyped, celsyntax.Fill("dyn(_1)", other.Expr), nil
	}
	switch isOtherSure := celsyntax.IsTrue(other.IsPresent()); {
	case len(passedOver) == 0 && isOtherSure:
		either.Expr = v.orElse(other.Expr)
	case len(passedOver) == 0 && v.Optional != nil && other.Optional != nil && len(other.Needs) == 0:
		either.Optional = celsyntax.Method(v.Optional, "or", other.Optional)
		either.Expr, either.Presence = celsyntax.Method(either.Optional, "value"), celsyntax.Method(either.Optional, "hasValue")
	default:
		isFirst := v.isNoneOf(passedOver)
		either.Expr = celsyntax.Choose(isFirst, v.Expr, other.Expr)
		if !isOtherSure {
			either.Presence = celsyntax.Or(isFirst, other.IsPresent())
		}
	}
	return either
}
