package export

import (
	"slices"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// merge adds the operations that write a fragment. It returns the test
// that they would write anything if the place were absent.
func (c *compiler) merge(f *merge.Fragment, at place) (creates expr) {
	identity := f.Type.Identity
	switch {
	case f.Kind == jsontree.Object && f.Expr == nil && !at.support.whole:
		return c.mergeFields(f, at)
	case identity != nil && len(identity.Keys) == 0:
		return c.mergeSet(f, at)
	case identity != nil && f.Expr == nil:
		return c.mergeItems(f, at)
	default:
		return c.mergeValue(f, at)
	}
}

// mergeValue writes a scalar, or a list without an identity.
func (c *compiler) mergeValue(f *merge.Fragment, at place) (creates expr) {
	c.requireComplete(f, at)
	value := c.build(f, &at)
	c.holdIfFrozen(&at, value)
	isStored := c.isStored(f, at)
	creates = and(at.allowed, isStored)

	changes := and(not(at.current.has()), isStored)
	if c.overwrites() {
		changes = not(at.current.is(value))
		if isStored == no {
			changes = and(at.current.has(), changes)
		}
	} else if at.field.Defaulted {
		c.step.defaulted = append(c.step.defaulted, at.keys...)
	}
	if at.t.Shape == kubeschema.Any {
		c.requireSameShape(f, at)
	}
	c.emit(writesValue, at, and(changes, at.allowed, at.provided), value)
	if at.entails != nil {
		at.entails(and(changes, at.allowed))
		// The webhook goes by the value that all rules leave.
		c.step.validityReads = append(c.step.validityReads, at.keys...)
	}
	return creates
}

// requireSameShape fails the rule where an object with no schema has a map or a list in place of the rule's value.
func (c *compiler) requireSameShape(f *merge.Fragment, at place) {
	fits := code("!(type($1) in [dyn(map), dyn(list)])", at.current.or("null"))
	if f.Kind == jsontree.Array {
		fits = code("type($1) == list", at.current.or(emptyList))
	}
	c.emit(writesValue, at, not(c.must(fits, at, "the object has another type of value here")), "null")
}

func (c *compiler) mergeFields(f *merge.Fragment, at place) (creates expr) {
	if at.t.Model == containerModel {
		at.container.current, at.container.keys, at.container.fragment = at.current, at.keys, f
	}
	creates = no
	isWrittenEmpty := len(f.Fields) == 0 && !at.field.OmitsZero || f.Type.Significant && f.Literal != nil
	if isWrittenEmpty {
		c.holdIfFrozen(&at, "")
		creates = at.allowed
	}
	isIncomplete := at.current.has() != yes && !validity.StandsAlone(c.plan.Kind, f)
	if isIncomplete {
		at.provided = and(at.provided, c.isThere(f, at))
	}

	start := len(c.step.operations)
	for _, field := range f.Fields {
		child := c.childToWrite(at, field.Key, f)
		c.makeRoom(f, field.Key, at, &child)
		creates = or(creates, c.merge(field.Value, child))
	}
	if isIncomplete && !c.overwrites() {
		return no
	}
	effect := addsParent
	if isWrittenEmpty && len(c.step.operations) == start {
		effect = writesValue
	}
	c.addEmpty(effect, at, creates, "{}")
	return creates
}

// isThere is the test for a fragment that is not valid by itself, and so can only be merged into what the object has.
func (c *compiler) isThere(f *merge.Fragment, at place) expr {
	c.step.validityReads = append(c.step.validityReads, at.keys...)
	if c.overwrites() {
		return c.must(at.current.has(), at, "is absent, and the rule gives only a part of it")
	}
	// The webhook would leave out an incomplete field alone, and write the others if they are valid without it.
	for _, field := range f.Fields {
		if len(f.Fields) > 1 && field.Value.Kind == jsontree.Object && !validity.StandsAlone(c.plan.Kind, field.Value) {
			c.refuse(below(at.source, field.Key), "this is not valid by itself; give it a step of its own")
		}
	}
	return at.current.has()
}

// addEmpty adds an empty map or list where there is none. A parent is later moved before the operations that write into it.
func (c *compiler) addEmpty(effect effect, at place, needed, empty expr) {
	c.emit(effect, at, and(not(at.current.has()), needed, at.provided), empty)
}

// makeRoom deals with the fields that exclude the one at key. A default stands back from them, and a set removes them.
func (c *compiler) makeRoom(f *merge.Fragment, key string, parent place, child *place) {
	rivals := slices.DeleteFunc(slices.Clone(parent.t.Rivals(key)), func(rival string) bool { return rival == key })
	if len(rivals) == 0 {
		return
	}
	value := f.Get(key)
	if slices.ContainsFunc(rivals, func(rival string) bool { return f.Get(rival) != nil }) || value.Expr.IsOptional() {
		c.refuse(child.source, "a policy cannot tell which of %s and the fields that it excludes is meant", key)
	}
	rival := parent.child(rivals[0])
	present := rival.current.has()
	if len(rivals) > 1 {
		present = code("$1[?rival].hasValue()", parent.current.optional())
		rival.loops = append(slices.Clip(parent.loops), loop{over: listOf(rivals), key: "n", item: "rival", filter: yes})
		rival.pointer = parent.pointer.below("rival")
		for _, other := range rivals[1:] {
			rival.keys = append(rival.keys, parent.keys.child(other)...)
		}
	}
	if c.overwrites() {
		c.holdIfFrozen(&rival, "")
		c.emit(removesValue, rival, and(present, child.allowed, child.provided), "")
		return
	}
	if len(rivals) > 1 {
		present = exists(listOf(rivals), "rival", present)
	}
	child.provided = and(child.provided, not(present))
	c.step.validityReads = append(c.step.validityReads, rival.keys...)
}

// mergeSet adds scalars to a list that has each only once. It writes the whole list, which keeps them in order.
func (c *compiler) mergeSet(f *merge.Fragment, at place) (creates expr) {
	if f.Type.Item().Shape != kubeschema.String && !c.plan.Kind.Builtin {
		c.refuse(at.source, "a policy can add to a custom kind's set only if that holds strings")
	}
	c.holdIfFrozen(&at, "")
	wanted := c.build(f, &at)
	current := at.current.or(emptyList)
	added := code("$1.filter(value, !(value in $2))", wanted, current)
	if f.Literal == nil {
		added = code("[$1].map(all, all.transformList(n, value, all.indexOf(value) == n, value))[0]", added)
	}
	if most := number(f.Type.MaxItems); f.Type.MaxItems > 0 && c.overwrites() {
		fits := code("size($1) + size($2) <= $3", current, added, most)
		at.provided = and(at.provided, c.must(fits, at, "would have more items than Kubernetes allows"))
	} else if f.Type.MaxItems > 0 {
		added = code("$1.transformList(n, value, size($2) + n < $3, value)", added, current, most)
	}
	whole := code("$1 + $2", current, added)
	if c.step.Prepend {
		whole = code("$1 + $2", added, current)
	}
	c.emit(addsItem, at, and(at.allowed, code("size($1) > 0", added), at.provided), whole)
	return and(at.allowed, c.isStored(f, at))
}

// mergeItems merges a list whose items have keys. It adds new items last of all, since that can move the others.
func (c *compiler) mergeItems(f *merge.Fragment, at place) (creates expr) {
	c.holdIfFrozen(&at, "")
	var additions []func()
	creates = no
	for i, item := range f.Items {
		list := at
		list.source = below(at.source, strconv.Itoa(i))
		same := c.sameItem(item, list)
		if c.overwrites() {
			c.mergeExisting(item, list.items(list.itemName(), same))
		}
		added := c.newItem(item, list)
		value := c.build(item, &added)
		if c.overwrites() && !validity.StandsAlone(c.plan.Kind, item) {
			added.provided = and(added.provided, c.must(no, at, "lacks the item, and the rule gives only a part of it"))
		} else {
			c.requireComplete(item, added)
		}
		missing := not(exists(at.current.or(emptyList), "item", same(c.named("item"))))
		additions = append(additions, func() { c.emit(addsItem, added, and(missing, added.allowed, added.provided), value) })
		creates = or(creates, added.allowed)
	}
	if c.step.Prepend {
		slices.Reverse(additions)
	}
	for _, add := range additions {
		add()
	}
	c.addEmpty(addsParent, at, creates, "dyn([])")
	return creates
}

// sameItem returns the test that an item of the list has the identity of one in the fragment.
func (c *compiler) sameItem(item *merge.Fragment, list place) func(other ref) expr {
	identity := list.t.Identity
	keys, known := item.LiteralKeys(identity)
	if !known || identity.MayRepeat {
		c.refuse(list.source, "a policy cannot tell which item of the list this is")
	}
	return func(other ref) expr {
		var tests []expr
		for _, key := range identity.Keys {
			field, t, wanted := other.get(key.Path...), item.Type.Child(key.Path...), keys.Get(key.Path...)
			switch {
			case !t.Shape.IsCollection():
				tests = append(tests, hasText(field, t, key.Of(keys), key.Default))
			case len(wanted.Items())+len(wanted.Members()) == 0:
				tests = append(tests, not(field.has()))
			default:
				tests = append(tests, field.is(c.literal(wanted, list.source)))
			}
		}
		return and(tests...)
	}
}

// mergeExisting merges all of an item but its keys, which the existing item has already.
func (c *compiler) mergeExisting(item *merge.Fragment, at place) {
	identity := at.identity
	at.identity = nil // A key that lies deeper is written again as it is.
	rest := *item
	rest.Fields = slices.DeleteFunc(slices.Clone(item.Fields), func(field merge.Field) bool {
		return slices.ContainsFunc(identity.Keys, func(key kubeschema.Key) bool { return slices.Equal(key.Path, []string{field.Key}) })
	})
	if len(rest.Fields) > 0 {
		c.mergeFields(&rest, at)
	}
}
