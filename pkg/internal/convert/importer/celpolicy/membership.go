package celpolicy

import (
	"slices"

	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// asFallback recognises path.orValue(fallback).
func asFallback(e expr) (p path, fallback expr, ok bool) {
	target, args, ok := asMethod(e, "orValue", 1)
	if !ok {
		return path{}, nil, false
	}
	p, optional := pathOf(target)
	return p, args[0], optional
}

// asEquality recognises a condition that the value at a path is a constant.
func asEquality(e expr) (p path, constant expr, ok bool) {
	function, args := operator(e)
	if function != operators.Equals || !isScalar(args[1]) {
		return path{}, nil, false
	}
	if p, fallback, hasFallback := asFallback(args[0]); hasFallback {
		return p, args[1], isScalar(fallback) && !celsyntax.Same(fallback, args[1])
	}
	p, optional := pathOf(args[0])
	return p, args[1], !optional
}

// equalsIfPresent returns the condition that there is a constant at a path. It never fails.
func (t *translator) equalsIfPresent(p path, constant expr) expr {
	if zero := zeroOf(constant); !celsyntax.Same(zero, constant) {
		return celsyntax.Call(operators.Equals, t.orValue(p, zero), constant)
	}
	return celsyntax.And(t.present(p), celsyntax.Call(operators.Equals, p.read(), constant))
}

// equalInBothSpellings is a fact for a solver, to which the two spellings of an equality are different tests.
func (t *translator) equalInBothSpellings(p path, constant expr) []expr {
	return []expr{t.equalsIfPresent(p, constant), celsyntax.Call(operators.Equals, p.read(), constant)}
}

// asMembership recognises a condition that a search finds an item.
func asMembership(e expr) (search, bool) {
	if function, args := operator(e); function == operators.In && isScalar(args[0]) {
		return asSearch(celsyntax.Method(args[1], "indexOf", args[0]))
	}
	source, args, ok := asMethod(e, "exists", 2)
	if !ok {
		return search{}, false
	}
	list, isList := listOf(source)
	field, constant, isEquality := asEquality(args[1])
	if !isList || !isEquality || !celsyntax.Same(field.root, args[0]) || len(field.items()) > 0 {
		return search{}, false
	}
	return search{list: list, field: field.keysBelow(path{}), value: constant}, true
}

// contains returns the condition that a search finds an item.
func (t *translator) contains(s search) expr {
	list := t.orValue(s.list, celsyntax.List())
	if len(s.field) == 0 {
		return celsyntax.Call(operators.In, s.value, list)
	}
	item := path{root: celsyntax.Ident("item")}
	field := item.child(s.field...)
	condition := celsyntax.Call(operators.Equals, field.read(), s.value)
	if !t.isFilledIn(s.list.item(position(0)).child(s.field...)) {
		condition = t.equalsIfPresent(field, s.value)
	}
	return celsyntax.Method(list, "exists", item.root, condition)
}

// isList reports whether the value at a path is known to be a list.
func (t *translator) isList(p path) bool { return t.typeOf(p).Shape == kubeschema.List }

// searchesFor returns, for each key of a list's identity that an item spells out, the search for items
// that have the same. If one of them finds nothing, the item is new. complete is set if that is also necessary.
func (t *translator) searchesFor(list path, item expr) (searches []search, complete bool) {
	if isScalar(item) {
		return []search{{list: list, value: item}}, true
	}
	identity := t.typeOf(list).Identity
	if identity == nil {
		return nil, false
	}
	for _, key := range identity.Keys {
		// An item that leaves a key out is the same as one that has its default, and a search would miss it.
		if value := fieldOf(item, key.Path...); value != nil && isScalar(value) && key.Default == "" {
			searches = append(searches, search{list: list, field: key.Path, value: value})
		}
	}
	return searches, len(searches) == 1 && len(identity.Keys) == 1
}

// lacks returns a condition under which a list is sure not to have an item.
func (t *translator) lacks(list path, item expr) expr {
	searches, _ := t.searchesFor(list, item)
	cases := []expr{celsyntax.Not(t.present(list))}
	for _, s := range searches {
		cases = append(cases, celsyntax.Not(t.contains(s)))
	}
	return celsyntax.Or(cases...)
}

// isTextTest recognises a test such as startsWith('a'), which is false of the empty string.
func isTextTest(e expr) bool {
	if celsyntax.Target(e) == nil || len(celsyntax.Args(e)) != 1 {
		return false
	}
	part, _ := celsyntax.Text(celsyntax.Args(e)[0])
	return part != "" && slices.Contains([]string{"startsWith", "endsWith", "contains"}, celsyntax.Function(e))
}

// searchesSafely reports whether a membership is false, and does not fail, where its list is absent.
func (t *translator) searchesSafely(membership expr, s search) bool {
	list := celsyntax.Target(membership)
	if list == nil {
		list = celsyntax.Args(membership)[1]
	}
	_, _, hasFallback := asFallback(loopSource(list))
	return hasFallback || t.isAlwaysPresent(s.list)
}

// search looks in a list for an item whose field has a constant value. With no field, the item itself has it.
type search struct {
	list  path
	field []string
	value expr
}

// asSearch recognises list.map(item, item.field).indexOf(value), and list.indexOf(value).
func asSearch(e expr) (search, bool) {
	target, args, ok := asMethod(e, "indexOf", 1)
	if !ok || !isScalar(args[0]) {
		return search{}, false
	}
	var field []string
	if source, loop, isMap := asMethod(target, "map", 2); isMap {
		read, optional := pathOf(loop[1])
		if optional || !celsyntax.Same(read.root, loop[0]) || len(read.items()) > 0 {
			return search{}, false
		}
		target = source
		field = read.keysBelow(path{})
	}
	list, ok := listOf(target)
	return search{list: list, field: field, value: args[0]}, ok
}
