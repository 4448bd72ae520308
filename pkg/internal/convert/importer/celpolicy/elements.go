package celpolicy

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
)

// element is an item that a list has under a condition. In a loop, it stands for one item for each turn.
type element struct {
	value expr
	// when holds where the list has the item. It includes the conditions of whatever the list is in.
	when expr
	// loops has the item that each loop is at, from the outermost. It includes the loops that the list is in.
	loops []path
	// isOpaque is set if value is not an item, but a part of the list that cannot be taken apart.
	isOpaque bool
	// isReversed is set if the loop goes from the last item to the first.
	isReversed bool
}

func (e element) with(value expr) element {
	e.value = value
	return e
}

func (e element) under(condition expr) element {
	e.when = celsyntax.And(e.when, condition)
	return e
}

// branches returns the values that a conditional chooses among, each under its condition.
func (t *translator) branches(e element) []element {
	if !t.spend(1) || !t.canHold(e.when) {
		return nil
	}
	function, args := operator(withoutDyn(e.value))
	if function != operators.Conditional {
		return []element{e}
	}
	return slices.Concat(t.branches(e.under(args[0]).with(args[1])), t.branches(e.under(celsyntax.Not(args[0])).with(args[2])))
}

// elements takes apart a list that is made with literals, +, conditionals and loops.
func (t *translator) elements(list element) []element {
	var all []element
	for _, branch := range t.branches(list) {
		all = append(all, t.elementsOfBranch(branch.with(withoutDyn(branch.value)))...)
	}
	if len(all) > maxEdits {
		t.refuseAsTooLarge()
		return nil
	}
	return all
}

func (t *translator) elementsOfBranch(list element) []element {
	var all []element
	if items, isLiteral := itemsOf(list.value); isLiteral {
		for _, item := range items {
			all = append(all, list.with(item))
		}
		return all
	}
	if function, args := operator(list.value); function == operators.Add {
		return slices.Concat(t.elements(list.with(args[0])), t.elements(list.with(args[1])))
	}
	if source, _, ok := asMethod(list.value, "flatten", 0); ok {
		return t.eachElement(list, source, t.elements)
	}
	if source, args, ok := asMethod(list.value, "map", 2); ok {
		return t.mapElements(list, source, args[0], celsyntax.Bool(true), args[1])
	}
	if source, args, ok := asMethod(list.value, "map", 3); ok {
		return t.mapElements(list, source, args[0], args[1], args[2])
	}
	if source, args, ok := asMethod(list.value, "filter", 2); ok {
		return t.mapElements(list, source, args[0], args[1], args[0])
	}
	if source, _, ok := asMethod(list.value, "reverse", 0); ok {
		// Indexes and operations are reversed so that a removal does not shift the next one. The order of anything else matters.
		if inner := t.elements(list.with(source)); len(inner) == 1 && isIndexOrRemoval(inner[0].value) {
			inner[0].isReversed = !inner[0].isReversed
			return inner
		}
	}
	if indexed := t.indexedElements(list); indexed != nil {
		return indexed
	}
	if source, ok := listOf(list.value); ok && source.inObject() {
		return []element{enterLoop(list, source)}
	}
	list.isOpaque = true
	return []element{list}
}

func isIndexOrRemoval(e expr) bool {
	op := fieldOf(e, "op")
	return isPosition(e) || e.Kind() == ast.StructKind && op != nil && celsyntax.Same(op, celsyntax.String("remove"))
}

func enterLoop(e element, list path) element {
	item := list.item(position(len(e.loops)))
	e.loops = append(slices.Clip(e.loops), item)
	return e.with(item.read())
}

// indexedElements takes apart the loops that are given an index: lists.range(size(list)),
// and list.transformList(index, item, …). It returns nil for any other list.
func (t *translator) indexedElements(list element) []element {
	index := position(len(list.loops))
	if library, args, ok := asMethod(list.value, "range", 1); ok && isIdent(library, "lists") {
		if sized, isSize := asCall(args[0], "size", 1); isSize {
			if source, isList := listOf(sized[0]); isList && source.inObject() {
				return []element{enterLoop(list, source).with(index)}
			}
		}
	}
	if len(celsyntax.Bound(list.value)) != 2 || list.value.AsCall().FunctionName() != "transformList" {
		return nil
	}
	source, isList := listOf(list.value.AsCall().Target())
	if !isList || !source.inObject() || !t.isList(source) {
		return nil
	}
	args := list.value.AsCall().Args()
	turn := enterLoop(list, source)
	bind := func(body expr) expr {
		body = celsyntax.Substitute(celsyntax.Substitute(body, args[0].AsIdent(), index), args[1].AsIdent(), turn.value)
		return t.refold(body, turn)
	}
	if len(args) == 4 {
		turn = turn.under(bind(args[2]))
	}
	return []element{turn.with(bind(args[len(args)-1]))}
}

// mapElements takes apart source.map(name, filter, value).
func (t *translator) mapElements(list element, source, name, filter, value expr) []element {
	return t.eachElement(list, source, func(item element) []element {
		var mapped []element
		for _, branch := range t.branches(item) {
			branch = branch.under(t.refold(celsyntax.Substitute(filter, name.AsIdent(), branch.value), branch))
			if t.canHold(branch.when) {
				mapped = append(mapped, branch.with(t.refold(celsyntax.Substitute(value, name.AsIdent(), branch.value), branch)))
			}
		}
		return mapped
	})
}

// eachElement joins what expand makes of each element of a source. If that cannot be taken apart, neither can the list.
func (t *translator) eachElement(list element, source expr, expand func(element) []element) []element {
	var all []element
	for _, item := range t.elements(list.with(source)) {
		// A loop over a map goes through its keys.
		if item.isOpaque || len(item.loops) > len(list.loops) && t.isMap(item.loops[len(item.loops)-1].parent()) {
			list.isOpaque = true
			return []element{list}
		}
		all = append(all, expand(item)...)
	}
	return all
}

// refold folds an expression again, once the variables of its loops are bound.
func (t *translator) refold(e expr, in element) expr {
	if !t.spend(size(e)) {
		return celsyntax.Bool(false)
	}
	return t.fold(e, with(t.facts, in.when))
}
