package celpolicy

import (
	"maps"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// replace records the edits after which a path has just the given value. A rule's set
// would merge that into what is there, so the rest of the old value has to be removed.
func (t *translator) replace(p path, e element) {
	for _, branch := range t.split(p, e) {
		valueType := t.typeOf(p)
		_, hasFields := fieldsOf(branch.value)
		isPlain := isScalar(branch.value) || t.isText(branch.value) || valueType.Shape != kubeschema.Any && !valueType.Shape.IsCollection()
		switch {
		case t.isAbsent(p, branch.when):
			t.create(p, branch)
		case isPlain:
			t.putValue(p, branch, false)
		case valueType.Shape == kubeschema.List:
			t.replaceList(p, branch)
		case hasFields && valueType.Shape == kubeschema.Struct && t.replaceFields(p, branch):
		case p.isItem():
			t.refuse("it replaces a whole item of "+p.parent().String()+" with a computed value", "replace the item's fields one by one")
		default:
			t.add(edit{verb: remove, path: p, when: branch.when})
			t.create(p, branch)
		}
	}
}

// create records the write of a value where there is none.
func (t *translator) create(p path, e element) {
	branches := t.branches(e)
	if len(branches) > 1 && !t.typeOf(p).Shape.IsCollection() {
		branches = []element{e}
	}
	for _, branch := range branches {
		branch.value = withoutDyn(branch.value)
		_, hasFields := fieldsOf(branch.value)
		items, hasItems := itemsOf(branch.value)
		switch {
		case hasFields:
			t.putFields(p, branch, t.create)
		case hasItems && len(items) > 0:
			t.add(edit{verb: insert, path: p, when: branch.when, items: items, isNew: true, isFresh: true})
		default:
			t.putValue(p, branch, true)
		}
	}
}

// replaceFields replaces a struct field by field, and reports whether it did. That is the way if the value gives all its
// fields. It is the only way for a list item, and for a struct that the operation reads, which must not be removed first.
func (t *translator) replaceFields(p path, e element) bool {
	structType := t.typeOf(p)
	fields, _ := fieldsOf(e.value)
	if !hasOnlyPlainFields(fields) || structType.Unknown != kubeschema.Refuse {
		return false
	}
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(structType.Fields)), func(key string) bool {
		return fieldOf(e.value, key) != nil || isDisplaced(structType, key, e.value)
	})
	hasOnlyScalars := !slices.ContainsFunc(fields, func(f celsyntax.Entry) bool {
		key, _ := celsyntax.Text(f.Key)
		return structType.Child(key).Shape.IsCollection()
	})
	isComplete := len(others) == 0 && hasOnlyScalars
	if isComplete && t.replaceFoundItem(p, e) {
		return true
	}
	readsItself := slices.ContainsFunc(t.readsOf(e.value, e.when), func(r read) bool { return r.path.hasPrefix(p) })
	if !isComplete && !p.isItem() && !readsItself {
		return false
	}
	t.putFields(p, e, t.replace)
	for _, key := range others {
		t.add(edit{verb: remove, path: p.child(key), when: e.when})
	}
	return true
}

// isDisplaced reports whether a rule that sets a value removes a field by itself, because the two exclude each other.
func isDisplaced(structType *kubeschema.Type, key string, value expr) bool {
	if allowedWith, isVariant := structType.Variants[key]; isVariant {
		given := fieldOf(value, kubeschema.Discriminator)
		return given != nil && isScalar(given) && !celsyntax.Same(given, celsyntax.String(allowedWith))
	}
	return slices.ContainsFunc(structType.Rivals(key), func(rival string) bool { return fieldOf(value, rival) != nil })
}

// replaceFoundItem records the replacement of an item that was found by its identity, and keeps that, as an insert.
// It can then become one step with the add of that item to a list which lacks it.
func (t *translator) replaceFoundItem(p path, e element) bool {
	if !p.isItem() {
		return false
	}
	found, isSearch := asSearch(p.last().index)
	own, isComplete := t.searchesFor(p.parent(), e.value)
	if !isSearch || !isComplete || !celsyntax.Same(t.contains(found), t.contains(own[0])) {
		return false
	}
	t.noteFirstOnly(found)
	t.add(edit{verb: insert, path: p.parent(), when: celsyntax.And(e.when, t.contains(found)), items: []expr{e.value}})
	return true
}

// replaceList records the replacement of a list. One that is made of its own items becomes edits of those.
func (t *translator) replaceList(list path, e element) {
	if t.editOwnItems(list, e) {
		return
	}
	// A set replaces a list of plain values that has no identity.
	if listType := t.typeOf(list); listType.Identity == nil && !listType.Item().Shape.IsCollection() && !isEmptyList(e.value) {
		t.putValue(list, e, false)
		return
	}
	t.add(edit{verb: remove, path: list, when: e.when})
	t.create(list, e)
}

// editOwnItems records the edits of a list that is replaced by some of its own items, with new ones before or after them.
// It reports whether the value is of that sort.
func (t *translator) editOwnItems(list path, e element) bool {
	elements := t.elements(e)
	item := list.item(position(len(e.loops)))
	own := -1
	for i, candidate := range elements {
		isLoop := len(candidate.loops) > len(e.loops)
		isOwn := len(candidate.loops) == len(e.loops)+1 && candidate.loops[len(e.loops)].equal(item)
		if candidate.isOpaque || candidate.isReversed || isLoop && (!isOwn || own >= 0) {
			return false
		}
		if isLoop {
			own = i
		}
	}
	if own < 0 || !t.isUntouched(list, e.when) {
		return false
	}
	t.replace(item, elements[own])
	t.add(edit{verb: remove, path: item, when: celsyntax.And(e.when, celsyntax.Not(t.simplify(elements[own].when, []expr{e.when})))})
	for _, added := range slices.Backward(elements[:own]) {
		t.insertItem(list, added, v1alpha1.PositionFirst)
	}
	for _, added := range elements[own+1:] {
		t.insertItem(list, added, v1alpha1.PositionLast)
	}
	return true
}
