package celpolicy

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// readApplyConfiguration records the edits of an expression that gives an Object.
func (t *translator) readApplyConfiguration(configuration expr) {
	for _, branch := range t.branches(element{value: configuration, when: celsyntax.Bool(true)}) {
		if branch.value.Kind() != ast.StructKind {
			t.refuse("its result is computed, and not written out as Object{…}", "write Object{…} in each branch of the expression")
			return
		}
		t.merge(objectPath(), branch)
	}
}

// merge records what structured-merge-diff does with a value at a path.
func (t *translator) merge(p path, e element) {
	for _, branch := range t.split(p, e) {
		t.checkMergeable(p, branch.value)
		_, hasFields := fieldsOf(branch.value)
		_, hasItems := itemsOf(branch.value)
		switch {
		case hasFields:
			t.putFields(p, branch, t.merge)
		case hasItems || t.isList(p):
			t.mergeList(p, branch)
		default:
			t.putValue(p, branch, false)
		}
	}
}

// checkMergeable refuses a value on which the source fails, so that a rule does not start to do what the policy never did.
func (t *translator) checkMergeable(p path, value expr) {
	if value.Kind() == ast.StructKind {
		want := strings.Join(append([]string{"Object"}, p.fieldPath().MapKeys()...), ".")
		if got := value.AsStruct().TypeName(); got != want {
			t.refuse("it always fails, because it has "+got+"{…} where "+want+"{…} belongs", "correct the name")
		}
	}
	if !isScalar(value) && t.isAtomic(p) {
		t.refuse("it always fails, because an ApplyConfiguration may not have "+p.String()+", which is atomic",
			"write that with a JSONPatch, or write the rule by hand")
	}
}

// checkNested is checkMergeable for a value and for all that is spelt out in it.
func (t *translator) checkNested(p path, e element) {
	for _, branch := range t.branches(e) {
		value := withoutDyn(branch.value)
		t.checkMergeable(p, value)
		fields, _ := fieldsOf(value)
		for _, f := range fields {
			if key, isText := celsyntax.Text(f.Key); isText && key != "" {
				t.checkNested(p.child(key), branch.with(f.Value))
			}
		}
		items, _ := itemsOf(value)
		if len(items) > 1 {
			t.note(reorderNote(t.source.tool))
		}
		for _, item := range items {
			t.checkNested(p.item(position(0)), branch.with(item))
		}
	}
}

// mergeList records the merge of a list whose items have keys.
//
// Where the object's list has none of the given items, they go last. Otherwise structured-merge-diff puts all
// the given items in the given order. A rule never moves an item, which matters only if several are given.
func (t *translator) mergeList(list path, e element) {
	elements := t.elements(e)
	var existing, added []int
	for i, item := range elements {
		if item.isOpaque || item.isReversed || len(item.loops) > len(e.loops) && !item.loops[len(item.loops)-1].parent().equal(list) {
			t.note(reorderNote(t.source.tool))
			t.putValue(list, e, false)
			return
		}
		if t.mergeIntoExisting(list, item) {
			existing = append(existing, i)
		} else {
			added = append(added, i)
		}
	}
	for _, i := range added {
		item := elements[i]
		if len(item.loops) > len(e.loops) {
			t.refuse("its loop over "+list.String()+" does not give each item all its own keys, so it may add items as well as edit them",
				"copy each key from the item, such as both the port and the protocol")
		}
		t.checkLoops(list, item)
		t.checkNested(list.item(position(0)), item)
		inserted := edit{verb: insert, path: list, when: item.when, items: []expr{item.value}, position: v1alpha1.PositionLast}
		// With the whole list beside it, an item that is not new is there twice, and the source fails.
		whole := slices.IndexFunc(elements, func(other element) bool { return t.isWholeList(list, other, item.when) })
		inserted.isNew = whole >= 0 || t.implies(with(t.facts, item.when), t.lacks(list, item.value))
		if whole > i {
			inserted.position = v1alpha1.PositionFirst
		}
		isAlone := !slices.ContainsFunc(slices.Concat(existing, added), func(j int) bool {
			return j != i && t.canHold(item.when, elements[j].when)
		})
		if whole < 0 && !isAlone && (!inserted.isNew || len(existing) > 0) {
			t.note(reorderNote(t.source.tool))
		}
		t.addItemOfLiteral(inserted, i > 0 && slices.Contains(added, i-1))
	}
}

// isWholeList reports whether an element gives every item of a list, wherever a condition holds.
func (t *translator) isWholeList(list path, e element, when expr) bool {
	isLoop := len(e.loops) > 0 && e.loops[len(e.loops)-1].parent().equal(list)
	return isLoop && t.implies(with(t.facts, when, t.present(list)), e.when)
}

// addItemOfLiteral records the insert of one of several items that are to keep their order.
func (t *translator) addItemOfLiteral(e edit, followsAnother bool) {
	at := len(t.edits)
	t.add(e)
	if len(t.edits) == at || e.position != v1alpha1.PositionFirst || !followsAnother {
		return
	}
	// What is to come later in the list must be put in front earlier.
	for ; at > 0; at-- {
		before := t.edits[at-1]
		if before.verb != insert || before.position != e.position || !before.path.equal(e.path) {
			return
		}
		t.edits[at-1], t.edits[at] = e, before
	}
}

// mergeIntoExisting records the merge of an element whose keys are those of an item of the list, and reports whether they are.
func (t *translator) mergeIntoExisting(list path, e element) bool {
	branches := t.branches(e)
	items := make([]path, len(branches))
	for i, branch := range branches {
		item, found := t.itemWithKeysOf(list, withoutDyn(branch.value))
		if !found {
			return false
		}
		items[i] = item
	}
	for i, branch := range branches {
		t.checkLoops(items[i], branch)
		t.merge(items[i], branch)
	}
	return true
}

// itemWithKeysOf returns the item of a list from which a value takes all its keys.
func (t *translator) itemWithKeysOf(list path, value expr) (path, bool) {
	isItemOfList := func(p path) bool { return p.isItem() && p.parent().equal(list) }
	if item, _ := pathOf(value); isItemOfList(item) {
		return item, true
	}
	var item path
	for _, key := range t.keysOf(list) {
		given := fieldOf(value, key.Path...)
		if given == nil {
			return path{}, false
		}
		read, _ := pathOf(withoutDyn(given))
		if inner, fallback, ok := asFallback(given); ok && celsyntax.Same(fallback, celsyntax.String(key.Default)) {
			read = inner
		}
		owner := read.lastItem()
		if !isItemOfList(owner) || !read.equal(owner.child(key.Path...)) || item.root != nil && !item.equal(owner) {
			return path{}, false
		}
		item = owner
	}
	return item, item.root != nil
}

func (t *translator) keysOf(list path) []kubeschema.Key {
	if identity := t.typeOf(list).Identity; identity != nil {
		return identity.Keys
	}
	return nil
}
