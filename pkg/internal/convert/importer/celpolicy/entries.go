package celpolicy

import (
	"slices"

	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// addForEachTurn records a loop over one list that adds a computed key to a map outside it, and reports whether that is what it is.
func (t *translator) addForEachTurn(o operation) bool {
	item := o.loops[0]
	if len(o.loops) > 1 || o.at.key == nil || o.value == nil || len(o.at.path.items()) > 0 {
		return false
	}
	if !t.hasUniqueNames(item.parent()) || !isMadeOf(o.at.key, item.child("name").read()) {
		return false
	}
	variable := celsyntax.Ident(celsyntax.UnusedName("item", o.at.key, o.value, o.when))
	args := []expr{celsyntax.Ident("_"), variable}
	outside := o.element
	outside.when = celsyntax.Bool(true)
	var filters []expr
	for _, condition := range celsyntax.Conjuncts(o.when) {
		if hasPosition(condition) {
			filters = append(filters, rebase(condition, item, variable))
		} else {
			outside = outside.under(condition)
		}
	}
	if len(filters) > 0 {
		args = append(args, celsyntax.And(filters...))
	}
	args = append(args, rebase(celsyntax.Map(celsyntax.Entry{Key: o.at.key, Value: o.value}), item, variable))
	entries := celsyntax.Method(t.orValue(item.parent(), celsyntax.List()), "transformMapEntry", args...)
	t.putValue(o.at.path, outside.with(entries), false)
	return true
}

// addForEachKey returns one operation for a loop over the keys of a map which adds an entry to a map for each,
// as one does that copies labels. ok is false for any other part of a patch.
func (t *translator) addForEachKey(e element) (o operation, ok bool) {
	args, names := celsyntax.Args(e.value), celsyntax.Bound(e.value)
	var key, value expr
	switch function := celsyntax.Function(e.value); {
	case function == "map" && len(names) == 1:
		key, value = args[0], celsyntax.Ident(celsyntax.UnusedName("_", e.value))
	case function == "transformList" && len(names) == 2:
		key, value = args[0], args[1]
	default:
		return operation{}, false
	}
	source := celsyntax.Target(e.value)
	filters := slices.Clone(args[len(names) : len(args)-1])
	// A filter with a variable of another name is left in the source, which is then no map.
	if unfiltered, filter, isFilter := asMethod(source, "filter", 2); isFilter && len(names) == 1 && celsyntax.Same(filter[0], key) {
		source = unfiltered
		filters = slices.Insert(filters, 0, filter[1])
	}
	if p, _ := operandPath(source); !t.isMap(p) {
		return operation{}, false
	}
	operations := t.operationsOf(e.with(args[len(args)-1]))
	if len(operations) != 1 {
		return operation{}, false
	}
	o = operations[0]
	if o.op != "add" || o.value == nil || o.at.key == nil || !isMadeOf(o.at.key, key) || !celsyntax.Same(o.when, e.when) {
		return operation{}, false
	}
	usesKey := celsyntax.UsesAny(o.at.path.read(), names...)
	if mapType := t.typeOf(o.at.path); usesKey || mapType.Shape != kubeschema.Map || mapType.Elem.Shape.IsCollection() {
		return operation{}, false
	}
	loop := []expr{key, value}
	if len(filters) > 0 {
		loop = append(loop, celsyntax.And(filters...))
	}
	loop = append(loop, celsyntax.Map(celsyntax.Entry{Key: o.at.key, Value: o.value}))
	entries := celsyntax.Method(source, "transformMapEntry", loop...)
	return operation{element: e.with(entries), at: pointer{path: o.at.path}, addsEntries: true}, true
}

// isMadeOf reports whether a key is one value, joined to nothing but constants. It then differs
// wherever that value does, which matters because a repeated key is an error in transformMapEntry.
func isMadeOf(key, value expr) bool {
	terms := slices.DeleteFunc(celsyntax.Operands(operators.Add, key), isScalar)
	return len(terms) == 1 && celsyntax.Same(terms[0], value)
}
