// Package jmespath translates Kyverno's {{ expressions }} into CEL.
//
// The two languages differ most in what is absent. JMESPath gives null for it, takes null and
// empty values for false, and has no types. CEL fails on it, and checks types. So a translation is a
// Value: some CEL, the test under which it can be evaluated, and its type from the schema.
package jmespath

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Value is a JMESPath value as CEL.
type Value struct {
	// Expr gives the value, if it IsPresent.
	Expr celsyntax.Expr
	Type *kubeschema.Type
	// Presence, if set, is false where the value is absent.
	Presence celsyntax.Expr
	// Optional, if set, gives the value as a CEL optional.
	Optional celsyntax.Expr
	// Needs must hold, or Kyverno fails before it has a value, as when a function's argument is absent.
	Needs []celsyntax.Expr
	// IsNullIfAbsent is set if Kyverno makes null of the absent value. Otherwise reading it is an error.
	IsNullIfAbsent bool
	// IsNeverEmpty is set if no value that is present is "", [], {} or false.
	IsNeverEmpty bool
	// IsFreeText is set if a string may have * or ? in it, as an annotation may and a name may not.
	IsFreeText bool
	// IsNeverNumber is set if a string cannot look like a number.
	IsNeverNumber bool
	// IsValidated is set for a part of a built-in kind, of which the API server guarantees more than its type.
	IsValidated bool
	// IsUnquoted is set for a string that Kyverno goes on to read as YAML.
	IsUnquoted bool
	// Parent is the type of the struct, if the value is a field of one.
	Parent *kubeschema.Type

	// isEmptyIfAbsent is set if Expr can be evaluated even so, and then gives an empty list.
	isEmptyIfAbsent bool
	// fallback makes this the value of "a || fallback", where all the other fields describe a.
	fallback *Value

	// At most one of the rest is set. Each keeps the parts of a value apart, until it is known what is done with them.

	// Member, if set, gives the entries of a map that exists only in Kyverno, such as images. Expr is then nil.
	Member func(key Value) Value
	// Values, with Member, gives all its entries' values as a list.
	Values func() Value
	// Entries are those of a map that the source spells out.
	Entries []Entry
	// Items are those of a list that the source spells out.
	Items []Value
	// Merged are the arguments of merge(). Expr is then nil.
	Merged []Value
	// keysOf is the argument of keys().
	keysOf *Value
	// item is the Value of a list's item, given an expression for it. If it is nil, the type says all.
	item func(celsyntax.Expr) Value
}

// Entry is one entry of a map.
type Entry struct {
	Key   string
	Value Value
}

// Of returns a value that is always present.
func Of(e celsyntax.Expr, t *kubeschema.Type) Value {
	return Value{Expr: e, Type: t, IsFreeText: t.Shape == kubeschema.Any}
}

// Shaped returns a type of which only the shape is known.
func Shaped(shape kubeschema.Shape) *kubeschema.Type {
	if shape.IsCollection() {
		return &kubeschema.Type{Shape: shape, Elem: kubeschema.Untyped}
	}
	return &kubeschema.Type{Shape: shape}
}

func listOf(item *kubeschema.Type) *kubeschema.Type {
	return &kubeschema.Type{Shape: kubeschema.List, Elem: item}
}

// Text returns a string that is always present.
func Text(e celsyntax.Expr) Value { return Of(e, Shaped(kubeschema.String)) }

func boolean(e celsyntax.Expr) Value { return Of(e, Shaped(kubeschema.Bool)) }

// Absent returns the value of a key that no object has.
func Absent() Value {
	return Value{Expr: celsyntax.Literal(nil), Type: kubeschema.Untyped, Presence: celsyntax.Bool(false)}
}

// Null returns null.
func Null() Value {
	null := Absent()
	null.IsNullIfAbsent = true
	return null
}

// Constant returns a value that is known at import.
func Constant(value *jsontree.Node) Value {
	v := Value{Expr: celsyntax.Literal(value)}
	switch value.Kind() {
	case jsontree.Null:
		return Null()
	case jsontree.Bool:
		v.Type = Shaped(kubeschema.Bool)
	case jsontree.Number:
		v.Type = Shaped(kubeschema.Float)
		if value.IsInteger() {
			v.Type = Shaped(kubeschema.Int)
		}
	case jsontree.String:
		v.Type = Shaped(kubeschema.String)
	case jsontree.Array:
		items := []Value{}
		for _, item := range value.Items() {
			items = append(items, Constant(item))
		}
		return List(items)
	case jsontree.Object:
		entries := []Entry{}
		for _, member := range value.Members() {
			entries = append(entries, Entry{Key: member.Key, Value: Constant(member.Value)})
		}
		return Map(entries)
	}
	return v
}

// List returns a list of some values, which must all be present.
func List(items []Value) Value {
	list := Value{Type: Shaped(kubeschema.List), Items: append([]Value{}, items...)}
	var expressions []celsyntax.Expr
	for _, item := range items {
		expressions = append(expressions, item.Resolved().Expr)
		list.Needs = append(list.Needs, item.IsPresent())
	}
	if len(items) > 0 && !slices.ContainsFunc(items, func(item Value) bool { return item.Type.Shape != items[0].Type.Shape }) {
		list.Type = listOf(items[0].Type)
	}
	if !slices.Contains(expressions, nil) {
		list.Expr = celsyntax.List(expressions...)
	}
	return list
}

// Map returns a map of some values. Its Expr needs them all to be present.
func Map(entries []Entry) Value {
	m := Value{Type: Shaped(kubeschema.Map), Entries: append([]Entry{}, entries...)}
	var literal []celsyntax.Entry
	for _, entry := range entries {
		value := entry.Value.Resolved()
		if value.Expr == nil {
			return m
		}
		literal = append(literal, celsyntax.Entry{Key: celsyntax.String(entry.Key), Value: value.Expr})
		m.Needs = append(m.Needs, value.IsPresent())
	}
	m.Expr = celsyntax.Map(literal...)
	return m
}

// Constant returns the value if it is known at import, and otherwise nil.
func (v Value) Constant() *jsontree.Node {
	if v.Expr == nil || v.Presence != nil || v.fallback != nil {
		return nil
	}
	return celsyntax.Constant(v.Expr)
}

// IsAbsent reports whether the value is absent or null in every object.
func (v Value) IsAbsent() bool {
	return v.fallback == nil && v.Presence != nil && celsyntax.IsFalse(v.Presence)
}

// IsPresent returns the test that the value's Expr can be evaluated, once it is Resolved.
func (v Value) IsPresent() celsyntax.Expr {
	v = v.Resolved()
	return celsyntax.And(celsyntax.And(v.Needs...), v.presence())
}

// mayBeNull reports whether there are objects for which Kyverno goes on with null, and does not fail.
func (v Value) mayBeNull() bool {
	v = v.Resolved()
	return v.IsNullIfAbsent && !celsyntax.IsTrue(v.presence())
}

func (v Value) mayHaveNull() bool {
	return slices.ContainsFunc(v.Items, Value.mayBeNull) || slices.ContainsFunc(v.Entries, func(entry Entry) bool { return entry.Value.mayBeNull() })
}

func (v Value) presence() celsyntax.Expr {
	if v.Presence == nil {
		return celsyntax.Bool(true)
	}
	return v.Presence
}

// Sure returns the value as it is where it is known to be present.
func (v Value) Sure() Value { return v.Resolved().first() }

// first returns the value as it is where it is present, and its fallback is not needed.
func (v Value) first() Value {
	v.Presence, v.Optional, v.Needs, v.fallback = nil, nil, nil, nil
	v.IsNullIfAbsent, v.isEmptyIfAbsent = false, false
	return v
}

// Item returns an item of a list, given an expression for it.
func (v Value) Item(e celsyntax.Expr) Value {
	if v.item != nil {
		return v.item(e)
	}
	item := Of(e, v.Type.Item())
	item.IsFreeText, item.IsValidated = item.IsFreeText || v.IsFreeText, v.IsValidated
	return item
}

// Contains returns the test that a list has an item.
func (v Value) Contains(item Value) celsyntax.Expr {
	if v.keysOf != nil {
		return v.keysOf.has(item)
	}
	list := v.Expr
	if want := v.Type.Item().Shape; want != item.Type.Shape && want != kubeschema.Any && item.Type.Shape != kubeschema.Any {
		list = celsyntax.Fill("dyn(_1)", list)
	}
	return celsyntax.Fold(celsyntax.Fill("_1 in _2", item.Expr, list))
}
