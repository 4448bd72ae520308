package celpolicy

import (
	"cmp"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// withField returns a map literal, which may be nil, with one more value at the end of some keys.
func withField(fragment expr, keys []string, value expr) expr {
	if len(keys) == 0 {
		return value
	}
	var fields []celsyntax.Entry
	if fragment != nil {
		fields, _ = fieldsOf(fragment)
	}
	key := celsyntax.String(keys[0])
	at := slices.IndexFunc(fields, func(f celsyntax.Entry) bool { return celsyntax.Same(f.Key, key) })
	if at < 0 {
		return celsyntax.Map(append(fields, celsyntax.Entry{Key: key, Value: celsyntax.Nest(keys[1:], value)})...)
	}
	fields[at].Value = withField(fields[at].Value, keys[1:], value)
	return celsyntax.Map(fields...)
}

// fragment returns a value as a step has it: map and list literals, which become YAML, with expressions inside.
func (t *translator) fragment(value expr) expr {
	value = withoutDyn(value)
	if fields, ok := fieldsOf(value); ok && !slices.ContainsFunc(fields, func(f celsyntax.Entry) bool { return !isScalar(f.Key) }) {
		for i, f := range fields {
			// A step leaves out a field whose expression gives an empty optional.
			fields[i] = celsyntax.Entry{Key: f.Key, Value: t.fragment(f.Value)}
		}
		return celsyntax.Map(fields...)
	}
	if items, ok := itemsOf(value); ok {
		for i, item := range items {
			items[i] = t.fragment(item)
		}
		return celsyntax.List(items...)
	}
	return t.computed(value)
}

// computed returns an expression as a rule's CEL needs it. That has no Object{…}. It also checks the
// types of the object's fields, which a policy's does not, and so needs dyn() where those are mixed.
func (t *translator) computed(e expr) expr {
	e = mapOperands(e, t.computed)
	if sides, isSum := asCall(e, operators.Add, 2); isSum {
		left, right := t.itemType(sides[0]), t.itemType(sides[1])
		switch {
		case left != nil && (right == nil || left.Name != right.Name):
			return celsyntax.Call(operators.Add, sides[0], asDyn(sides[1]))
		case left == nil && right != nil:
			return celsyntax.Call(operators.Add, asDyn(sides[0]), sides[1])
		}
	}
	if items, isList := itemsOf(e); isList && len(items) > 1 && slices.ContainsFunc(items, func(item expr) bool { return item.Kind() == ast.MapKind }) {
		for i, item := range items {
			items[i] = asDyn(item)
		}
		return celsyntax.List(items...)
	}
	fields, hasFields := fieldsOf(e)
	if !hasFields {
		return e
	}
	isStruct := e.Kind() == ast.StructKind
	mayBeMixed := len(fields) > 1 && (isStruct || celsyntax.Constant(e) == nil) &&
		slices.ContainsFunc(fields, func(f celsyntax.Entry) bool { return !t.isText(f.Value) })
	for i, f := range fields {
		if mayBeMixed && !f.Optional {
			fields[i].Value = asDyn(f.Value)
		}
	}
	if isStruct {
		return asDyn(celsyntax.Map(fields...))
	}
	return celsyntax.Map(fields...)
}

func asDyn(e expr) expr { return celsyntax.Call("dyn", withoutDyn(e)) }

// itemType returns the struct of which an expression gives a list, or nil.
func (t *translator) itemType(e expr) *kubeschema.Type {
	if sides, isSum := asCall(e, operators.Add, 2); isSum {
		return cmp.Or(t.itemType(sides[0]), t.itemType(sides[1]))
	}
	list, isList := listOf(withoutFilters(e))
	if item := t.typeOf(list).Item(); isList && item.Shape == kubeschema.Struct {
		return item
	}
	return nil
}
