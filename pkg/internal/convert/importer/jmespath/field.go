package jmespath

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// Field returns the value at some keys below a map.
func (v Value) Field(keys ...string) Value {
	for _, key := range keys {
		v = v.At(Text(celsyntax.String(key)))
	}
	return v
}

// At returns the entry of a map, whose key is a string that is present.
func (v Value) At(key Value) Value {
	v = v.Resolved()
	text, isLiteral := celsyntax.Text(key.Expr)
	switch {
	case v.IsAbsent():
		return v
	case v.Member != nil:
		return v.Member(key).within(v)
	case v.Entries != nil && isLiteral:
		if i := slices.IndexFunc(v.Entries, func(entry Entry) bool { return entry.Key == text }); i >= 0 {
			return v.Entries[i].Value
		}
		return Absent()
	case v.Expr == nil:
		return v
	case v.Type.Shape != kubeschema.Map && v.Type.Shape != kubeschema.Struct && v.Type.Shape != kubeschema.Any:
		return Null()
	case !isLiteral:
		return v.below(key, v.dynamic().Type.Child(""))
	case v.Type.Shape == kubeschema.Struct && v.Type.Fields[text] == nil && v.Type.Unknown == kubeschema.Refuse:
		return Absent()
	}
	child := v.below(key, v.Type.Child(text))
	if v.Type.Shape == kubeschema.Struct && v.Type.Fields[text] != nil {
		child = child.asFieldOf(v, text)
	}
	return child
}

// within returns a part of a value as it is where the whole may be absent.
func (v Value) within(whole Value) Value {
	v.Needs = slices.Concat(whole.Needs, v.Needs)
	if whole.Presence != nil {
		v.Presence, v.Optional, v.isEmptyIfAbsent = celsyntax.And(whole.Presence, v.presence()), nil, false
	}
	return v
}

// dynamic returns a struct as a map, so that a computed key can be looked up in it.
func (v Value) dynamic() Value {
	if v.Type.Shape == kubeschema.Struct {
		v.Expr, v.Optional, v.Type = celsyntax.Fill("dyn(_1)", v.Expr), nil, Shaped(kubeschema.Map)
	}
	return v
}

// below returns an entry that the map may lack.
func (v Value) below(key Value, t *kubeschema.Type) Value {
	text, isLiteral := celsyntax.Text(key.Expr)
	if !isLiteral {
		v = v.dynamic()
	}
	from := v.Expr
	if v.Optional != nil {
		from = v.Optional
	}
	child := Of(celsyntax.Fill("_1[_2]", v.Expr, key.Expr), t)
	child.Optional = celsyntax.Fill("_1[?_2]", from, key.Expr)
	if isLiteral {
		child.Expr, child.Optional = celsyntax.Select(v.Expr, text), celsyntax.OptionalSelect(from, text)
	}
	child.Presence = celsyntax.HasValue(child.Optional)
	child.IsFreeText = t.Shape == kubeschema.Any || t.Shape == kubeschema.String && !t.Label
	child.IsValidated = v.IsValidated
	child.IsNeverEmpty = t.Shape == kubeschema.Quantity || v.IsValidated && isNeverEmptyStruct(t)
	if v.Optional != nil {
		child.Needs = v.Needs
		return child
	}
	return child.within(v)
}

// isNeverEmptyStruct reports whether a struct has a field that it must have, or that the API server always fills in.
func isNeverEmptyStruct(t *kubeschema.Type) bool {
	for _, field := range t.Fields {
		if field.Defaulted && !field.Conditional {
			return true
		}
	}
	return len(validity.Required(t)) > 0
}

// asFieldOf adds what Kubernetes guarantees of a struct's field.
func (v Value) asFieldOf(parent Value, key string) Value {
	v.Parent = parent.Type
	// The other strings of a built-in kind are names, paths and the like.
	v.IsFreeText = v.Type.Shape == kubeschema.Any || !v.IsValidated || slices.Contains([]string{"value", "args", "command", "host", "hosts"}, key)
	v.IsNeverNumber = v.Type.Enum != nil || key == "image"
	if !v.IsValidated {
		return v
	}
	v.IsNeverEmpty = v.IsNeverEmpty || parent.Type.Fields[key].OmitsZero
	isRequired := slices.Contains(validity.Required(parent.Type), key)
	isObjectOrTemplate := parent.Type.Fields["kind"] != nil || parent.Type.Fields["spec"] != nil
	if isRequired || key == "metadata" && isObjectOrTemplate {
		v.IsNeverEmpty = v.IsNeverEmpty || isRequired
		v.Presence = parent.Presence
		if parent.Presence == nil {
			v.Optional = nil
		}
	}
	return v
}

// has returns the test that a map which is present has a key.
func (v Value) has(key Value) celsyntax.Expr {
	if _, isLiteral := celsyntax.Text(key.Expr); isLiteral && v.Type.Shape == kubeschema.Struct {
		return v.At(key).presence()
	}
	return celsyntax.Fill("_1 in _2", key.Expr, v.dynamic().Expr)
}

// Index returns a list's item. A negative index counts from the end.
func (v Value) Index(i int) Value {
	v = v.Resolved()
	switch {
	case v.Items != nil:
		if i < 0 {
			i += len(v.Items)
		}
		if i < 0 || i >= len(v.Items) {
			return Null()
		}
		return v.Items[i]
	case v.Type.Shape != kubeschema.List && v.Type.Shape != kubeschema.Any || v.IsAbsent():
		return Null()
	}
	list, number := v.OrEmpty(), celsyntax.Int(int64(i))
	item := v.Item(celsyntax.Fill("_1[_2]", v.Expr, number))
	item.Presence, item.Optional = celsyntax.Fill("size(_1) > _2", list, number), celsyntax.Fill("_1[?_2]", list, number)
	if i < 0 {
		number = celsyntax.Int(int64(-i))
		item = v.Item(celsyntax.Fill("_1[size(_1) - _2]", v.Expr, number))
		item.Presence = celsyntax.Fill("size(_1) >= _2", list, number)
	}
	if v.Presence == nil && v.IsNeverEmpty && (i == 0 || i == -1) {
		item.Presence, item.Optional = nil, nil
	}
	item.Needs, item.IsNullIfAbsent = v.Needs, true
	return item
}
