package celpolicy

import (
	"cmp"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// combine makes one edit of those that write the same thing in different branches.
// So "add the label if there are labels, and else add labels with it" becomes "write the label".
func (t *translator) combine(edits []edit) []edit {
	edits = t.removingItemByItem(joinInserts(edits))
	for later := 1; later < len(edits) && t.spend(later); {
		count := len(edits)
		edits = t.joinWithEarlier(edits, later)
		if len(edits) == count {
			later++
		}
	}
	for i, e := range edits {
		edits[i].when = t.simplify(e.when, nil)
		if e.verb == insert && !e.isFresh && t.typeOf(e.path).Identity == nil {
			edits[i] = t.appendToPlainList(edits[i])
		}
	}
	return edits
}

// joinWithEarlier joins an edit with the nearest earlier one that it can be moved to, or that can be moved to it.
func (t *translator) joinWithEarlier(edits []edit, later int) []edit {
	for earlier := later - 1; earlier >= 0; earlier-- {
		joined, ok := t.join(edits[earlier], edits[later])
		if !ok {
			continue
		}
		canPass := func(moved edit) bool {
			return !slices.ContainsFunc(edits[earlier+1:later], func(other edit) bool { return t.clash(other, moved) })
		}
		if canPass(edits[later]) {
			edits[earlier] = joined
			return slices.Delete(edits, later, later+1)
		}
		if canPass(edits[earlier]) {
			edits[later] = joined
			return slices.Delete(edits, earlier, earlier+1)
		}
	}
	return edits
}

// joinInserts makes one insert of those that follow each other under one condition.
func joinInserts(edits []edit) []edit {
	var joined []edit
	for _, e := range edits {
		if len(joined) == 0 {
			joined = append(joined, e)
			continue
		}
		last := &joined[len(joined)-1]
		if e.verb != insert || last.verb != insert || !last.path.equal(e.path) || last.position != e.position || !celsyntax.Same(last.when, e.when) || e.isFresh {
			joined = append(joined, e)
			continue
		}
		last.isNew = last.isNew && e.isNew
		if e.position == v1alpha1.PositionFirst {
			last.items = slices.Concat(e.items, last.items)
		} else {
			last.items = slices.Concat(last.items, e.items)
		}
	}
	return joined
}

// removingItemByItem turns the removal of a list into that of each item, if another branch removes only some of them.
// So "keep these items, or remove the list if none is left" can become one step.
func (t *translator) removingItemByItem(edits []edit) []edit {
	for i, whole := range edits {
		at := slices.IndexFunc(edits, func(e edit) bool {
			return e.verb == remove && e.path.isItem() && isPosition(e.path.last().index) && e.path.parent().equal(whole.path)
		})
		if whole.verb == remove && at >= 0 && !t.canHold(whole.when, edits[at].when) {
			edits[i].path = edits[at].path
		}
	}
	return edits
}

// join returns the edit that stands for two, if they differ only in their conditions.
func (t *translator) join(a, b edit) (edit, bool) {
	if a.verb != b.verb || !a.path.equal(b.path) {
		return edit{}, false
	}
	isSameValue := func(x, y expr) bool { return celsyntax.Same(t.fragment(x), t.fragment(y)) }
	if a.verb == put && !isSameValue(a.value, b.value) {
		return edit{}, false
	}
	if a.verb == insert {
		positionsAgree := a.position == b.position || a.position == "" || b.position == ""
		if !positionsAgree || !slices.EqualFunc(a.items, b.items, isSameValue) || t.canHold(a.when, b.when) {
			return edit{}, false
		}
	}
	a.when = t.either(a.when, b.when)
	a.position = cmp.Or(a.position, b.position)
	a.isNew = a.isNew && b.isNew
	a.isFresh = a.isFresh && b.isFresh
	return a, true
}

// relax makes a default of each edit that overwrites nothing, and takes out of its condition what a step tests
// by itself: that a default's field is absent, that what is to be removed is there, and that a value is not yet set.
func (t *translator) relax(edits []edit) {
	original := slices.Clone(edits)
	for i := range edits {
		e := &edits[i]
		isFirst := !slices.ContainsFunc(original[:i], func(earlier edit) bool { return t.clash(earlier, *e) })
		facts := slices.Concat(t.facts, t.itemFacts(e.path), t.witnessFacts(*e))
		isAbsent := e.verb == put && isFirst && t.implies(with(facts, e.when), celsyntax.Not(t.present(e.path)))
		// After a removal, a default that stood back would lose the old value, where a set fails the rule and keeps it.
		e.isDefault = isAbsent || e.isNew || e.createsParent() || e.isFresh && t.isList(e.path)

		e.when = t.simplify(e.when, facts)
		e.premise = e.when
		needed := celsyntax.Bool(true)
		if isFirst {
			needed = t.neededFor(*e)
		}
		// What is taken out may be all that keeps the rest from failing.
		if relaxed := t.simplify(e.when, with(facts, needed)); !t.canFail(relaxed, facts) {
			e.when = relaxed
		}
		e.effect = celsyntax.And(e.when, needed)
	}
}

// itemFacts returns what holds wherever a step reaches the list items on a path.
func (t *translator) itemFacts(p path) []expr {
	var facts []expr
	for _, item := range p.items() {
		facts = append(facts, t.present(item.parent()))
		if s, isSearch := asSearch(item.last().index); isSearch {
			facts = append(facts, t.contains(s))
		}
	}
	return facts
}

// witnessFacts says of each list.exists(…) in an edit's condition that it holds if the edit's own item passes its test.
func (t *translator) witnessFacts(e edit) []expr {
	var facts []expr
	contains(e.when, func(part expr) bool {
		source, args, isExists := asMethod(part, "exists", 2)
		if !isExists {
			return false
		}
		list, isList := listOf(source)
		for _, item := range e.path.items() {
			if isList && item.parent().equal(list) && !hasFreeVariable(args[1], args[0].AsIdent()) {
				passes := t.fold(celsyntax.Substitute(args[1], args[0].AsIdent(), item.read()), nil)
				facts = append(facts, celsyntax.Or(celsyntax.Not(passes), part))
			}
		}
		return false
	})
	return facts
}

// neededFor returns a condition without which the step for an edit changes nothing.
func (t *translator) neededFor(e edit) expr {
	valueType := t.typeOf(e.path)
	isOneValue := valueType.Shape == kubeschema.List && valueType.Identity == nil ||
		valueType.Shape != kubeschema.Any && !valueType.Shape.IsCollection() ||
		e.verb == put && isScalar(e.value)
	switch {
	case e.verb == remove:
		return t.present(e.path)
	case e.isDefault && (isOneValue || e.createsParent()):
		return celsyntax.Not(t.present(e.path))
	case e.isDefault && e.verb == insert:
		var lacksOne []expr
		for _, item := range e.items {
			searches, isComplete := t.searchesFor(e.path, withoutDyn(item))
			if !isComplete {
				return celsyntax.Bool(true)
			}
			lacksOne = append(lacksOne, celsyntax.Not(t.contains(searches[0])))
		}
		return celsyntax.Or(lacksOne...)
	case e.verb == put && isScalar(e.value):
		return celsyntax.Not(celsyntax.Or(t.equalInBothSpellings(e.path, e.value)...))
	}
	return celsyntax.Bool(true)
}

// isNeedlessParent reports whether an edit makes an empty map or list that means nothing. A step creates the parents that it needs.
func (t *translator) isNeedlessParent(e edit) bool {
	if !e.createsParent() {
		return false
	}
	valueType := t.typeOf(e.path)
	isChoice := len(t.typeOf(e.path.parent()).Rivals(e.path.last().key)) > 0
	isKnown := t.kind.Builtin || e.path.hasPrefix(objectPath("metadata"))
	return isKnown && !isChoice && !valueType.Significant
}
