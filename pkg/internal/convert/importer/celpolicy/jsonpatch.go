package celpolicy

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
)

// operation is one JSONPatch{…} whose op and path have no conditional left in them.
type operation struct {
	// The element's value is that of the operation, or nil.
	element
	op   string
	at   pointer
	from expr
	// addsEntries is set if it stands for a loop of adds to the map at its path. Its value is then a map of all that they add.
	addsEntries bool
}

// readJSONPatch records the edits of an expression that gives a list of JSONPatch.
func (t *translator) readJSONPatch(patch expr) {
	var operations []operation
	for _, e := range t.elements(element{value: patch, when: celsyntax.Bool(true)}) {
		if e.isOpaque {
			o, ok := t.addForEachKey(e)
			if !ok {
				t.refuse("it makes its operations from "+shorten(loopSource(e.value))+", which is not a list in the object",
					"write a rule by hand that computes the whole value with $cel")
				return
			}
			operations = append(operations, o)
			continue
		}
		for _, branch := range t.branches(e) {
			operations = append(operations, t.operationsOf(branch)...)
		}
	}
	// If any test fails, no part of the patch is applied.
	passes := celsyntax.Bool(true)
	for _, o := range operations {
		if o.op == "test" {
			passes = celsyntax.And(passes, celsyntax.Or(celsyntax.Not(o.when), t.readTest(o)))
			continue
		}
		t.readOperation(o)
	}
	for i := range t.edits {
		t.edits[i].when = celsyntax.And(passes, t.edits[i].when)
	}
}

func (t *translator) operationsOf(e element) []operation {
	made := withoutDyn(e.value)
	op, target := fieldOf(made, "op"), fieldOf(made, "path")
	if made.Kind() != ast.StructKind || made.AsStruct().TypeName() != "JSONPatch" || op == nil || target == nil {
		t.refuse("its list has "+shorten(made)+", which is not a JSONPatch{…} with an op and a path", "write out each operation")
		return nil
	}
	fields, _ := fieldsOf(made)
	for _, f := range fields {
		if name, _ := celsyntax.Text(f.Key); f.Optional || !slices.Contains([]string{"op", "path", "from", "value"}, name) {
			t.refuse("a JSONPatch has the unknown or optional field "+name, "take it out")
		}
	}
	var operations []operation
	for _, placed := range t.pathBranches(e.with(target)) {
		at := t.pointerOf(placed.value)
		ops := t.branches(placed.with(op))
		isAddOrReplace := !slices.ContainsFunc(ops, func(named element) bool {
			name, _ := celsyntax.Text(named.value)
			return name != "add" && name != "replace"
		})
		if isAddOrReplace && !at.isEnd && !at.path.isItem() {
			// They differ only at an index, since the API server lets replace create a key.
			ops = []element{placed.with(celsyntax.String("add"))}
		}
		for _, named := range ops {
			name, _ := celsyntax.Text(named.value)
			operations = append(operations, operation{element: named.with(fieldOf(made, "value")), op: name, at: at, from: fieldOf(made, "from")})
		}
	}
	return operations
}

// pathBranches is branches for a sum in which any term may be a conditional.
func (t *translator) pathBranches(e element) []element {
	function, args := operator(e.value)
	var all []element
	switch function {
	case operators.Conditional:
		for _, branch := range t.branches(e) {
			all = append(all, t.pathBranches(branch)...)
		}
	case operators.Add:
		for _, left := range t.pathBranches(e.with(args[0])) {
			for _, right := range t.pathBranches(left.with(args[1])) {
				all = append(all, right.with(foldAdd(left.value, right.value)))
			}
		}
	default:
		all = []element{e}
	}
	if !t.spend(len(all)) {
		return nil
	}
	return all
}

// readTest returns the condition under which a test passes.
func (t *translator) readTest(o operation) expr {
	p := o.at.path
	isCreated := slices.ContainsFunc(t.edits, func(earlier edit) bool { return earlier.createsParent() && earlier.path.hasPrefix(p) })
	if len(o.loops) > 0 || o.at.isEnd || o.at.key != nil || isCreated || !t.isUntouched(p, o.when) {
		t.refuse("it has a test in a loop, at a computed key, or of what it has just written", "use a conditional in place of the test")
		return celsyntax.Bool(true)
	}
	if o.value == nil || isNull(withoutDyn(o.value)) {
		return celsyntax.Not(t.present(p))
	}
	if value := withoutDyn(o.value); isScalar(value) {
		return t.equalsIfPresent(p, value)
	}
	return celsyntax.And(t.present(p), celsyntax.Call(operators.Equals, celsyntax.Call("dyn", p.read()), o.value))
}

func (t *translator) readOperation(o operation) {
	if t.failed() {
		return
	}
	if len(o.loops) > 0 && o.op == "add" && t.addForEachTurn(o) {
		return
	}
	t.checkLoops(o.at.path, o.element)
	t.checkIndexes(o)
	switch {
	case o.addsEntries:
		t.noteLeniency(o.at.path, with(t.facts, o.when))
		t.putValue(o.at.path, o.element, false)
	case o.op == "remove":
		t.readRemove(o.at, o.element)
	case o.op == "copy" && o.from != nil, o.op == "move" && o.from != nil:
		t.readCopy(o)
	case o.op != "add" && o.op != "replace":
		t.refuse("it has an operation whose op is computed or unknown, or that lacks its from", "use add, replace, remove, test, copy or move")
	case o.value == nil:
		t.refuse("it has an operation without a value", "give the value")
	default:
		t.readWrite(o)
	}
}

// checkIndexes refuses an index that an earlier operation has made to mean another item.
func (t *translator) checkIndexes(o operation) {
	for _, item := range o.at.path.items() {
		isInsert := o.op == "add" && !o.at.isEnd && item.equal(o.at.path)
		shifts := func(earlier edit) bool {
			putsFirst := earlier.verb == insert && (earlier.position == v1alpha1.PositionFirst || earlier.isFresh) && earlier.path.equal(item.parent())
			removesItem := earlier.verb == remove && earlier.path.isItem() && earlier.path.parent().equal(item.parent())
			replacesList := earlier.verb != insert && !earlier.createsParent() && item.parent().hasPrefix(earlier.path)
			return (putsFirst || removesItem || replacesList) && t.canHold(earlier.when, o.when)
		}
		if !isInsert && slices.ContainsFunc(t.edits, shifts) {
			t.refuse("it uses an index of "+item.parent().String()+" after it has moved or replaced the items of that list",
				"put the operations in separate mutations")
		}
	}
}

func (t *translator) readRemove(at pointer, e element) {
	if at.isEnd || at.key != nil {
		t.refuse("it removes a computed key of "+at.path.String(), "write the key out")
		return
	}
	if at.path.isItem() && isPosition(at.path.last().index) && !e.isReversed && !t.isForOneItem(at.path, e.when) {
		t.note("Where several items of " + at.path.parent().String() + " are to go, " + t.source.tool +
			" removes the wrong ones or fails, because their indexes shift.")
	}
	t.noteLeniency(at.path, with(t.facts, e.when))
	t.add(edit{verb: remove, path: at.path, when: e.when})
}

// isForOneItem reports whether a condition holds for one item of a list at most.
func (t *translator) isForOneItem(item path, when expr) bool {
	return t.hasUniqueNames(item.parent()) && slices.ContainsFunc(celsyntax.Conjuncts(when), func(condition expr) bool {
		p, _, isEquality := asEquality(condition)
		return isEquality && p.equal(item.child("name"))
	})
}

func (t *translator) readCopy(o operation) {
	from := t.pointerOf(o.from)
	isTouched := slices.ContainsFunc(t.edits, func(earlier edit) bool { return earlier.path.overlaps(from.path) })
	if from.isEnd || from.key != nil || from.path.isItem() || isTouched || from.path.overlaps(o.at.path) {
		t.refuse("it copies or moves a list item, a computed key, or what it has just written", "use add and remove instead")
		return
	}
	// The source fails if there is nothing to copy. A rule must not, since it runs again once the value has moved.
	t.noteLeniency(from.path, with(t.facts, o.when))
	o.element = o.under(t.present(from.path)).with(from.path.read())
	isMove := o.op == "move"
	o.op = "add"
	t.readWrite(o)
	if isMove {
		t.readRemove(from, o.element)
	}
}

// readWrite records an add or a replace.
func (t *translator) readWrite(o operation) {
	p := o.at.path
	parent := p
	if !o.at.isEnd && o.at.key == nil {
		parent = p.parent()
	}
	if !slices.ContainsFunc(t.edits, func(earlier edit) bool { return earlier.path.hasPrefix(parent) }) {
		t.noteLeniency(parent, with(t.facts, o.when))
	}
	switch {
	case o.at.key != nil:
		t.putComputedKey(p, celsyntax.Entry{Key: o.at.key, Value: o.value}, o.element)
	case o.at.isEnd && o.op == "add":
		t.insertItem(p, o.element, v1alpha1.PositionLast)
	case o.at.isEnd:
		t.refuse("it always fails, because it replaces the end of "+p.String(), "use add")
	case p.isItem() && o.op == "add" && celsyntax.Same(p.last().index, celsyntax.Int(0)):
		t.insertItem(p.parent(), o.element, v1alpha1.PositionFirst)
	case p.isItem() && o.op == "add":
		t.refuse("it inserts an item in the middle of "+p.parent().String()+", and a rule can put one only first or last", "add it at /0 or at /-")
	default:
		t.replace(p, o.element)
	}
}
