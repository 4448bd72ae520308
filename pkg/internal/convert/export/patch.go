package export

import (
	"encoding/json"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// change is a value as sent and as it is to be, and its JSON Pointer.
type change struct {
	before, after value
	pointer       value
	t             *kubeschema.Type
	reach         *reach
}

// checkKey refuses a key that the API server would quote as Go does and JSON does not.
func (c *compiler) checkKey(key string, at jsontree.Pointer) {
	if !json.Valid([]byte(strconv.Quote(key))) {
		c.refuse(at, "the API server cannot put this key's control characters in a patch")
	}
}

func operations(op string, pointer, v value) value {
	if v == null {
		return code("[JSONPatch{op: %q, path: %s}]", op, pointer)
	}
	return code("[JSONPatch{op: %q, path: %s, value: %s}]", op, pointer, v)
}

// branch is choose for lists of operations, which must keep their type.
func branch(test, then, otherwise value) value {
	if test == no {
		return otherwise
	}
	return code("%s ? %s : %s", test, then, otherwise)
}

// patch returns the operations that turn the object as sent into result. They
// carry as little of the object as they can, since a patch damages large integers.
func (c *compiler) patch(r *reach, result value) value {
	ops := c.patchFields(change{before: sent, after: result, t: c.t, reach: r}, nil)
	if ops == emptyList {
		ops = code("[JSONPatch{}]") // Never reached, but the API server wants the list's type.
	}
	return branch(equal(sent, result), emptyList, c.copyValues(ops))
}

func (c *compiler) patchFields(ch change, path jsontree.Pointer) value {
	var parts []value
	for _, key := range ch.reach.keys() {
		path := below(path, key)
		parts = append(parts, c.patchValue(change{ch.before.get(key), ch.after.get(key), quote(path.String()), ch.t.Child(key), ch.reach.field(key)}, path))
	}
	return concat(parts...)
}

func (c *compiler) patchValue(ch change, path jsontree.Pointer) value {
	r, shape := ch.reach, ch.reach.shape(ch.t)
	replace := operations("add", ch.pointer, ch.after)
	ops := replace
	switch isMap := shape == kubeschema.Struct || shape == kubeschema.Map; {
	case isMap && !r.open() && r.fields != nil:
		ops = c.patchFields(ch, path)
		if !r.has(written) && ch.t.Shape != kubeschema.Any && !ch.t.Guess {
			return ops
		}
	case isMap && ch.fragile() && (r.fields != nil || r.has(rewritten)):
		ops = c.operationsOf(c.edits(ch))
	case shape == kubeschema.List && ch.fragile():
		ops = c.patchItems(ch)
	}
	if ops != replace {
		ops = branch(ch.mismatch(), replace, ops)
	} else {
		c.carry(ch.t, r)
	}
	if r.has(cleared|rewritten) || shape == kubeschema.List && r.has(shrunk) {
		ops = branch(ch.after.isNull(), operations("remove", ch.pointer, null), ops)
	}
	return branch(equal(ch.before, ch.after), emptyList, ops)
}

// fragile reports whether the value may hold an integer that must not pass through a patch.
func (ch change) fragile() bool {
	return holds(ch.t, kubeschema.Int, kubeschema.IntOrString, kubeschema.Any) || ch.t.Unknown != kubeschema.Refuse || ch.t.Elem != nil && ch.t.Elem.Unknown != kubeschema.Refuse
}

// mismatch tests whether a value that is to be there cannot be edited in place.
func (ch change) mismatch() value {
	if ch.t.Shape != kubeschema.Any && !ch.t.Guess {
		return ch.before.isNull()
	}
	shape := "map"
	if ch.reach.shape(ch.t) == kubeschema.List {
		shape = "list"
	}
	return not(and(ch.before.is(shape), ch.after.is(shape)))
}

func (c *compiler) operationsOf(edits value) value {
	if edits == emptyMap {
		return emptyList
	}
	return code(`%s.transformList(path, v, v == null ? JSONPatch{op: "remove", path: path} : JSONPatch{op: "add", path: path, value: v})`, edits)
}

// editsItems reports whether the list's items are maps that may differ in part.
func (ch change) editsItems() bool {
	item := ch.reach.item()
	shape := item.shape(ch.t.Item())
	return item != nil && (shape == kubeschema.Struct || shape == kubeschema.Map)
}

// patchItems first gives the list its new length, copying the items that stay.
func (c *compiler) patchItems(ch change) value {
	if !ch.editsItems() {
		return c.rebuild(ch, ch.after)
	}
	// A guard may keep a renamed item beside the one that it was.
	if !ch.reach.has(grown|shrunk|cleared|rewritten) && !ch.reach.item().has(rewritten) {
		return c.operationsOf(c.itemEdits(ch))
	}
	inPlace := c.linesUp(ch)
	origins := ch.after
	if ch.t.Identity != nil {
		origins = c.each(ch.after, "map", func(item value) value {
			namesakes := c.each(ch.before, "filter", func(old value) value { return equal(c.idOf(ch.t, old), c.idOf(ch.t, item)) })
			return choose(code("%s in %s", item, ch.before), item, code("(%s + [%s])[0]", namesakes, item))
		})
	}
	return c.let("origins", choose(inPlace, ch.before, origins), func(origins value) value {
		rebuilt := ch
		rebuilt.before = origins
		return concat(branch(inPlace, emptyList, c.rebuild(ch, origins)), c.operationsOf(c.itemEdits(rebuilt)))
	})
}

// linesUp tests whether each item can be made from the one in its place. In a custom
// kind it must be the same item, since edits neither add nor remove a null entry.
func (c *compiler) linesUp(ch change) value {
	switch {
	case c.nulls != nil || !ch.reach.has(grown|rewritten):
		return code("%s.size() == %s.size()", ch.before, ch.after)
	case ch.t.Identity == nil:
		return no
	}
	ids := func(items value) value {
		return c.each(items, "map", func(item value) value { return c.idOf(ch.t, item) })
	}
	return equal(ids(ch.before), ids(ch.after))
}

// rebuild appends items to the list, and then removes those that it had.
func (c *compiler) rebuild(ch change, items value) value {
	c.carry(ch.t.Item(), ch.reach.item())
	end := code(`%s + "/-"`, ch.pointer)
	appended := c.each(items, "map", func(item value) value {
		from := code(`%s + "/" + string(%s.indexOf(%s))`, ch.pointer, ch.before, item)
		return code(`%s in %s ? JSONPatch{op: "copy", from: %s, path: %s} : JSONPatch{op: "add", path: %[4]s, value: %[1]s}`, item, ch.before, from, end)
	})
	return concat(appended, code(`%s.map(e, JSONPatch{op: "remove", path: %s + "/0"})`, ch.before, ch.pointer))
}

// itemEdits is edits for two lists of maps that have one length.
func (c *compiler) itemEdits(ch change) value {
	return c.eachIndexed(ch.after, "transformMapEntry", func(i, item value) value {
		before := named(code("%s[%s]", ch.before, i).text)
		pointer := code(`%s + "/" + string(%s)`, ch.pointer, i)
		return choose(equal(before, item), emptyMap, c.edits(change{before, item, pointer, ch.t.Item(), ch.reach.item()}))
	})
}

// edits maps the pointer of each value that differs between two maps to its new
// value. They can be applied in any order, which is as well: CEL's maps have none.
func (c *compiler) edits(ch change) value {
	return c.mapKeys(ch.before.known(), ch.after.known(), func(key value) value {
		before, after := ch.before.at(key), ch.after.at(key)
		pointer := code(`%s + "/" + jsonpatch.escapeKey(%s)`, ch.pointer, key)
		whole := code("{%s: %s}", pointer, after)
		if ch.reach.open() {
			c.carry(ch.t, ch.reach)
		}
		var cases []entry
		for _, name := range ch.reach.keys() {
			field := change{before, after, pointer, ch.t.Child(name), ch.reach.field(name)}
			apart := or(field.mismatch(), after.isNull())
			switch shape := field.reach.shape(field.t); {
			case field.fragile() && (shape == kubeschema.Struct || shape == kubeschema.Map):
				cases = append(cases, entry{name, choose(apart, whole, c.edits(field))})
				continue
			case field.fragile() && shape == kubeschema.List && field.editsItems():
				cases = append(cases, entry{name, choose(or(apart, not(c.linesUp(field))), whole, c.itemEdits(field))})
			}
			c.carry(field.t, field.reach)
		}
		return choose(equal(before, after), emptyMap, dispatch(key, cases, whole))
	})
}
