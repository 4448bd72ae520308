package celpolicy

import (
	"slices"

	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
)

// insertItem records an add to a list.
func (t *translator) insertItem(list path, e element, position v1alpha1.Position) {
	for _, branch := range t.branches(e) {
		item := withoutDyn(branch.value)
		isNew := t.implies(with(t.facts, branch.when), t.lacks(list, item)) || t.wasRemoved(list, item, branch.when)
		if !isNew && t.typeOf(list).Identity != nil {
			t.note("Where " + lastKey(list) + " already has the item, " + t.source.tool + " adds it a second time. This rule updates the one that is there.")
		}
		t.add(edit{verb: insert, path: list, when: branch.when, items: []expr{item}, position: position, isNew: isNew})
	}
}

// wasRemoved reports whether the policy has taken an item out of a list, with no later edit that may have put it back.
func (t *translator) wasRemoved(list path, item, when expr) bool {
	searches, _ := t.searchesFor(list, item)
	for _, earlier := range slices.Backward(slices.Concat(t.done, t.edits)) {
		if !earlier.path.overlaps(list) {
			continue
		}
		if earlier.verb != remove {
			if earlier.verb == insert && t.areDistinct(list, earlier.items, item) {
				continue
			}
			return false
		}
		if slices.ContainsFunc(searches, func(s search) bool { return t.removesAll(earlier, s, when) }) {
			return true
		}
	}
	return false
}

// areDistinct reports whether an item is sure to have another identity than each of some others.
func (t *translator) areDistinct(list path, others []expr, item expr) bool {
	own, isComplete := t.searchesFor(list, item)
	return isComplete && !slices.ContainsFunc(others, func(other expr) bool {
		theirs, isComplete := t.searchesFor(list, other)
		return !isComplete || celsyntax.Same(own[0].value, theirs[0].value)
	})
}

// removesAll reports whether a removal takes out whatever a search would find, wherever a condition holds.
func (t *translator) removesAll(removal edit, s search, when expr) bool {
	if !removal.path.isItem() || !removal.path.parent().equal(s.list) {
		return false
	}
	// The condition of an earlier mutation was judged on another object, so only one that always holds will do.
	facts := []expr{t.contains(s)}
	if slices.ContainsFunc(t.edits, func(e edit) bool { return e.when == removal.when }) {
		facts = append(facts, when)
	}
	index := removal.path.last().index
	if found, isSearch := asSearch(index); isSearch {
		return slices.Equal(found.field, s.field) && celsyntax.Same(found.value, s.value) && t.implies(facts, removal.when)
	}
	facts = with(facts, t.equalInBothSpellings(removal.path.child(s.field...), s.value)...)
	return isPosition(index) && t.implies(facts, removal.when)
}

// appendToPlainList turns an insert into a list that has no identity, such as args, into a put of the whole list.
func (t *translator) appendToPlainList(e edit) edit {
	var lacksOne []expr
	list := t.orValue(e.path, celsyntax.List())
	for _, item := range e.items {
		if t.typeOf(e.path).Item().Shape.IsCollection() {
			item = asDyn(item)
		}
		lacksOne = append(lacksOne, celsyntax.Not(celsyntax.Call(operators.In, item, list)))
	}
	readsList := slices.ContainsFunc(t.readsOf(with(t.facts, e.when)...), func(r read) bool { return r.path.hasPrefix(e.path) })
	if !readsList {
		// A rule runs until the object settles, so something has to stop it.
		e.when = celsyntax.And(e.when, celsyntax.Or(lacksOne...))
		t.note("Where " + lastKey(e.path) + " already has all that this adds, " + t.source.tool + " adds it a second time. This rule does not.")
	}
	value := celsyntax.Call(operators.Add, list, celsyntax.List(e.items...))
	if e.position == v1alpha1.PositionFirst {
		value = celsyntax.Call(operators.Add, celsyntax.List(e.items...), list)
	}
	return edit{verb: put, path: e.path, when: e.when, value: value}
}
