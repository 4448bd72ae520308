package jmespath

import (
	"slices"

	"github.com/google/cel-go/common/operators"
	gojmespath "github.com/kyverno/go-jmespath"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// ItemName returns a name for a list's item in a macro, such as v for volumes. None of some expressions uses it.
func ItemName(list celsyntax.Expr, taken ...celsyntax.Expr) string {
	letter := "x"
	if paths := celsyntax.Paths(list); len(paths) > 0 && len(paths[0].Keys) > 0 {
		if key := paths[0].Keys[len(paths[0].Keys)-1]; key[0] >= 'a' && key[0] <= 'z' {
			letter = key[:1]
		}
	}
	return celsyntax.UnusedName(letter, taken...)
}

// withItem calls build with a new variable for the items of a list.
func (t *translator) withItem(list Value, build func(variable celsyntax.Expr, item Value)) {
	variable := celsyntax.Ident(ItemName(list.Expr, t.loopVariables...))
	t.loopVariables = append(t.loopVariables, variable)
	build(variable, list.Item(variable))
	t.loopVariables = t.loopVariables[:len(t.loopVariables)-1]
}

func (v Value) mayBeList() bool {
	return !v.IsAbsent() && (v.Type.Shape == kubeschema.List || v.Type.Shape == kubeschema.Any)
}

// listFrom returns a list that is computed from another, and is null where that is absent.
func listFrom(source Value, e celsyntax.Expr, item Value) Value {
	return Value{
		Expr: e, Type: listOf(item.Type), Presence: source.Presence, Needs: source.Needs, IsNullIfAbsent: true, isEmptyIfAbsent: true,
		IsFreeText: item.IsFreeText,
		item: func(e celsyntax.Expr) Value {
			like := item.Sure()
			like.Expr = e
			like.Member, like.Entries, like.Items, like.keysOf = nil, nil, nil, nil
			return like
		},
	}
}

// project translates list[?filter].rest, where the filter may be nil. JMESPath leaves out the results that are null.
func (t *translator) project(list Value, filter *gojmespath.ASTNode, rest gojmespath.ASTNode) Value {
	list = t.concrete(list).Resolved()
	if !list.mayBeList() {
		return Null()
	}
	var projected Value
	t.withItem(list, func(variable celsyntax.Expr, item Value) {
		result := t.concrete(t.eval(rest, item)).Resolved()
		test := result.IsPresent()
		if filter != nil {
			test = celsyntax.And(t.test(*filter, item), test)
		}
		e := list.OrEmpty()
		switch isItem := celsyntax.Same(result.Expr, variable); {
		case celsyntax.IsFalse(test):
			e = celsyntax.List()
		case isItem && celsyntax.IsTrue(test):
		case isItem:
			e = celsyntax.Method(e, "filter", variable, test)
		case celsyntax.IsTrue(test):
			e = celsyntax.Method(e, "map", variable, result.Expr)
		default:
			e = celsyntax.Method(e, "map", variable, test, result.Expr)
		}
		projected = listFrom(list, e, result)
	})
	return projected
}

// flatten translates list[].
func (t *translator) flatten(list Value) Value {
	if list.Items != nil && list.fallback == nil {
		return t.concatenate(list.Items)
	}
	list = t.concrete(list).Resolved()
	switch {
	case !list.mayBeList():
		return Null()
	case list.Type.Item().Shape == kubeschema.List:
		return listFrom(list, celsyntax.Method(list.OrEmpty(), "flatten"), list.Item(list.Expr).Item(list.Expr))
	default:
		list.IsNullIfAbsent = true
		return list
	}
}

// concatenate translates [a, b][], where each is a list or a single item.
func (t *translator) concatenate(parts []Value) Value {
	var lists []celsyntax.Expr
	var items []Value
	var needs []celsyntax.Expr
	for _, part := range parts {
		part = t.concrete(part).Resolved()
		needs = append(needs, part.Needs...)
		switch {
		case part.IsAbsent():
		case part.mayBeList():
			lists, items = append(lists, part.OrEmpty()), append(items, part.Item(part.Expr))
		default:
			lists, items = append(lists, celsyntax.Choose(part.presence(), celsyntax.List(part.Expr), celsyntax.List())), append(items, part)
		}
	}
	if len(lists) == 0 {
		return List(nil)
	}
	// Containers and ephemeral containers are of two types, with the same fields.
	areMixed := slices.ContainsFunc(items, func(item Value) bool {
		return item.Type.Shape != items[0].Type.Shape || item.Type.Name != items[0].Type.Name
	})
	var joined celsyntax.Expr
	for _, list := range lists {
		if areMixed {
			list = celsyntax.Fill("dyn(_1)", list)
		}
		if joined == nil {
			joined = list
		} else {
			joined = celsyntax.Call(operators.Add, joined, list)
		}
	}
	return listFrom(Value{Needs: needs}, joined, items[len(items)-1])
}

// values translates map.*, whose order is random in Kyverno.
func (t *translator) values(m Value) Value {
	if m.Values != nil {
		return m.Values()
	}
	m = t.concrete(m).Resolved().dynamic()
	if m.IsAbsent() || m.Type.Shape != kubeschema.Map && m.Type.Shape != kubeschema.Any {
		return Null()
	}
	item := Of(nil, m.Type.Child(""))
	item.IsFreeText = !item.Type.Label
	return listFrom(m, celsyntax.Fill("_1.transformList(key, value, value)", m.orElse(celsyntax.Map())), item)
}

// Each returns a list that has the items of this one, each seen through a function.
func (v Value) Each(see func(item Value) Value) Value {
	seen := v
	seen.item = func(e celsyntax.Expr) Value { return see(v.Item(e)) }
	return seen
}
