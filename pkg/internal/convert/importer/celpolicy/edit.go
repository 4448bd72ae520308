package celpolicy

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// verb is what an edit does at its path.
type verb int

const (
	// put writes a value as a rule's set does, creating its parents.
	put verb = iota
	// insert adds items to a list, and merges into any that has the same identity.
	insert
	remove
)

// edit is one change that a mutation makes. Both sorts of patch are taken apart into these.
// Its expressions read the object as it is before the mutation.
type edit struct {
	verb verb
	path path
	when expr
	// value is what a put writes.
	value expr
	// items are what an insert adds. Their position is empty if it makes no difference.
	items    []expr
	position v1alpha1.Position
	// isNew is set if the list has none of the items when they are inserted.
	isNew bool
	// isFresh is set if there is nothing at the path when the edit is made.
	isFresh bool
	// isDefault is set once the edit is known to overwrite nothing.
	isDefault bool
	// These are set with that. premise is the condition before what the step tests by itself was taken
	// out of when. The step changes nothing unless effect holds.
	premise, effect expr
}

// createsParent reports whether an edit only makes an empty map or list.
func (e edit) createsParent() bool {
	return e.verb == put && (isEmptyMap(e.value) || isEmptyList(e.value))
}

// expressions returns all that an edit evaluates.
func (e edit) expressions() []expr {
	all := with(e.items, e.when)
	if e.value != nil {
		all = append(all, e.value)
	}
	return all
}

// add records an edit of the mutation that is being read.
func (t *translator) add(e edit) {
	if err := t.checkFields(e.path); err != nil {
		t.refuse("it writes "+e.path.String()+", which a "+t.kind.Kind+" cannot have: "+err.Error(),
			"correct the path, or test object.kind first")
	}
	if len(t.edits) >= maxEdits {
		t.refuseAsTooLarge()
	}
	if !t.failed() && t.canHold(with(t.facts, e.when)...) {
		t.edits = append(t.edits, e)
	}
}

// clash reports whether one edit may change what another changes, in the same object.
func (t *translator) clash(a, b edit) bool {
	if a.createsParent() && b.verb != remove && len(a.path.segments) <= len(b.path.segments) || !a.path.overlaps(b.path) {
		return false
	}
	// Conditions exclude each other only if they are about the same list items.
	shorter, longer := a.path, b.path
	if len(shorter.segments) > len(longer.segments) {
		shorter, longer = longer, shorter
	}
	return !longer.hasPrefix(shorter) || t.canHold(a.when, b.when)
}

// isUntouched reports whether no earlier edit of the mutation can have changed anything at, above or below a path.
func (t *translator) isUntouched(p path, when expr) bool {
	return !slices.ContainsFunc(t.edits, func(earlier edit) bool { return t.clash(earlier, edit{path: p, when: when}) })
}

// isAbsent reports whether there is sure to be nothing at a path, after the mutation's edits so far.
func (t *translator) isAbsent(p path, when expr) bool {
	mayBeWritten := slices.ContainsFunc(t.edits, func(earlier edit) bool {
		return earlier.verb != remove && t.clash(earlier, edit{path: p, when: when})
	})
	return !mayBeWritten && t.implies(with(t.facts, when), celsyntax.Not(t.present(p)))
}

// split returns the branches of a value that is to be written at a path, less those that write back what is there.
// A conditional between two scalars stays whole, since one step says that best.
func (t *translator) split(p path, e element) []element {
	branches := t.branches(e)
	var changes []element
	isWhole := !t.typeOf(p).Shape.IsCollection()
	for _, branch := range branches {
		value := withoutDyn(branch.value)
		_, hasFields := fieldsOf(value)
		read, _ := pathOf(value)
		fallbackOf, fallback, hasFallback := asFallback(value)
		switch {
		case read.equal(p) && t.isUntouched(p, branch.when):
			isWhole = false
		case hasFallback && fallbackOf.equal(p) && t.isUntouched(p, branch.when):
			isWhole = false
			changes = append(changes, t.split(p, branch.under(celsyntax.Not(t.present(p))).with(fallback))...)
		default:
			isWhole = isWhole && !hasFields
			changes = append(changes, branch.with(value))
		}
	}
	if isWhole && len(changes) > 1 {
		return []element{e}
	}
	return changes
}

// putValue records the write of a value that is not taken apart.
func (t *translator) putValue(p path, e element, isFresh bool) {
	if isNull(e.value) {
		t.refuse("it writes null to "+p.String(), "remove the field with a JSON Patch's remove instead")
	}
	t.add(edit{verb: put, path: p, when: e.when, value: e.value, isFresh: isFresh})
}

// putFields calls write for each field of a map literal, and records what has no constant key.
func (t *translator) putFields(p path, e element, write func(path, element)) {
	fields, _ := fieldsOf(e.value)
	if len(fields) == 0 && len(p.segments) > 0 && !p.isItem() {
		t.add(edit{verb: put, path: p, when: e.when, value: celsyntax.Map()})
	}
	for _, f := range fields {
		if key, isText := celsyntax.Text(f.Key); isText && key != "" {
			write(p.child(key), e.with(f.Value))
			continue
		}
		t.putComputedKey(p, f, e)
	}
}

// putComputedKey records the write of a map's entry whose key is not a constant.
func (t *translator) putComputedKey(parent path, entry celsyntax.Entry, e element) {
	if mapType := t.typeOf(parent); mapType.Shape != kubeschema.Map || mapType.Elem.Shape.IsCollection() {
		t.refuse("it computes a key of "+parent.String()+", which is not a map of plain values", "write the key out")
		return
	}
	entry.Value = withoutDyn(entry.Value)
	t.add(edit{verb: put, path: parent, when: e.when, value: celsyntax.Map(entry)})
}

// checkLoops refuses an edit that a loop makes several times at one place.
func (t *translator) checkLoops(p path, e element) {
	for _, item := range e.loops {
		if !p.hasPrefix(item) {
			t.refuse("it loops over "+item.parent().String()+" and writes to "+p.String()+", outside the item",
				"write a rule by hand that computes the whole value with $cel")
		}
	}
}
