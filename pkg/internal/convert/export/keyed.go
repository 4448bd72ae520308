package export

import (
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// wanted is one item to merge into a list whose items have an identity.
type wanted struct {
	// id is null if the item is to be left out.
	id    value
	merge func(current place) value
	// fixed is set if the identity is in the rule, which has none twice.
	fixed bool
}

// identify returns text that is equal for two items just when they are the
// same item. get returns the value at a path in the item.
func (c *compiler) identify(list *kubeschema.Type, get func(path []string) value) value {
	keys := list.Identity.Keys
	if len(keys) == 0 {
		keys = []kubeschema.Key{{}}
	}
	texts := make([]value, len(keys))
	for i, key := range keys {
		v, t := get(key.Path), list.Item().Child(key.Path...)
		switch {
		case t.Shape == kubeschema.List && t.Elem.Shape == kubeschema.String:
			texts[i] = code(`%s.map(e, strings.quote(e)).join()`, v.or(emptyList))
		case t.Shape.IsCollection():
			c.refuse(nil, "items that are known by the whole of %s cannot be told apart in CEL", t.Shape)
			return quote("")
		case t.Shape != kubeschema.String:
			texts[i] = code("string(%s)", v.or(quote("")))
		case c.nulls == nil:
			texts[i] = v.or(quote(""))
		default:
			texts[i] = v.orNone(quote(""))
		}
		if key.Default != "" {
			texts[i] = choose(equal(texts[i], quote("")), quote(key.Default), texts[i])
		}
		if len(keys) > 1 {
			texts[i] = code("strings.quote(%s)", texts[i])
		}
	}
	return connect(" + ", null, null, texts)
}

func (c *compiler) idOf(list *kubeschema.Type, item value) value {
	return c.identify(list, func(path []string) value { return item.get(path...) })
}

func (c *compiler) mergeItems(f *merge.Fragment, current place, at jsontree.Pointer) value {
	if repeatsAnItem(f) {
		c.refuse(at, "a policy cannot join the parts of an item that is given twice")
	}
	if f.Literal != nil {
		for _, item := range f.Items {
			current.reach.ids = append(current.reach.ids, f.Type.Identity.Of(item.Literal))
		}
	}
	var items []wanted
	var next func() value
	next = func() value {
		i := len(items)
		if i == len(f.Items) {
			return c.mergeWanted(items, current)
		}
		return c.want(f.Items[i], current, below(at, strconv.Itoa(i)), func(item wanted) value {
			items = append(items, item)
			return next()
		})
	}
	return next()
}

func repeatsAnItem(list *merge.Fragment) bool {
	seen := map[string]bool{}
	for _, item := range list.Items {
		if item.Literal == nil || !list.Type.Identity.MayRepeat {
			continue
		}
		id := list.Type.Identity.Of(item.Literal)
		if seen[id] {
			return true
		}
		seen[id] = true
	}
	return false
}

// want evaluates just enough of an item to tell its identity.
func (c *compiler) want(f *merge.Fragment, current place, at jsontree.Pointer, then func(wanted) value) value {
	list, absent := current.t, current.enter("", null)
	if f.Expr != nil {
		at = below(at, merge.ComputedKey)
		result := resultOf(f.Expr, c.evaluate(f.Expr, at), at)
		return c.let("result", result.value, func(v value) value {
			id := choose(v.isNull(), null, c.idOf(list, v.known()))
			return then(wanted{id: id, merge: func(p place) value { return c.mergeResult(result.holding(v), p) }})
		})
	}
	item := wanted{merge: func(p place) value { return c.merge(f, p, at) }, fixed: true}
	var missing []value
	item.id = c.identify(list, func(path []string) value {
		if len(path) == 0 {
			return item.merge(absent)
		}
		field := f.Get(path[0])
		if field == nil {
			return null
		} else if field.Literal != nil {
			return literal(field.Literal.Get(path[1:]...))
		}
		key := c.merge(field, absent.field(path[0]), below(at, path[0])).get(path[1:]...)
		if item.fixed = false; !isOptional(list.Identity, path) {
			missing = append(missing, key.isNull())
		}
		return key
	})
	if item.fixed {
		return then(item)
	}
	return c.let("id", choose(or(missing...), null, item.id), func(id value) value {
		item.id = id
		return then(item)
	})
}

func isOptional(identity *kubeschema.Identity, path []string) bool {
	for _, key := range identity.Keys {
		if key.Path[0] == path[0] {
			return key.Optional && !key.Subject
		}
	}
	return false
}

func (c *compiler) mergeWanted(items []wanted, current place) value {
	return c.let("items", c.itemsOf(current), func(existing value) value {
		var added, repeats []value
		sure := false
		for i, item := range items {
			var earlier []value
			for _, other := range items[:i] {
				if !item.fixed || !other.fixed {
					earlier = append(earlier, equal(item.id, other.id))
				}
			}
			taken := or(item.id.isNull(), or(earlier...), c.contains(current, existing, item.id))
			first := item.merge(current.enter("", null))
			added, sure = append(added, choose(taken, emptyList, list(first))), sure || item.fixed && first.present
			repeats = append(repeats, and(not(item.id.isNull()), or(earlier...)))
		}
		kept := c.overwriteItems(current, existing, func(old place) value {
			merged := old.value
			for _, item := range items {
				merged = choose(equal(c.idOf(current.t, old.value), item.id), item.merge(old), merged)
			}
			return merged
		})
		return c.extend(current, kept, concat(added...), or(repeats...), sure)
	})
}

func (c *compiler) itemsOf(list place) value {
	if c.nulls.Has(list.path[len(list.path)-1]) {
		return list.or(emptyList)
	}
	return list.orNone(emptyList)
}

func (c *compiler) contains(list place, items, id value) value {
	if list.value == null {
		return no
	}
	return c.each(items, "exists", func(item value) value { return equal(c.idOf(list.t, item), id) })
}

func (c *compiler) overwriteItems(list place, items value, overwrite func(old place) value) value {
	if list.value == null {
		return emptyList
	}
	if !c.overwrites() || len(list.t.Identity.Keys) == 0 {
		return items
	}
	return c.mapItems(items, func(item value) value { return overwrite(list.enter("", item)) })
}

// extend adds items to a list, which is sure or not to have some after that.
// repeats tests whether two items that were wanted are the same item.
func (c *compiler) extend(current place, kept, added, repeats value, sure bool) value {
	current.reach.effects |= grown
	joined := func(added value) value {
		if c.step.Prepend {
			return concat(added, kept)
		}
		return concat(kept, added)
	}
	all := joined(added)
	if most := current.t.MaxItems; most > 0 {
		all = c.let("added", added, func(added value) value {
			fits := code("%s.size() == 0 || %s.size() <= %d", added, joined(added), most)
			return choose(fits, joined(added), failure("%s would have more than %d items", current.name(), most))
		})
	}
	if !sure {
		all = c.unlessEmpty(all, current.value)
	}
	if !c.overwrites() || len(current.t.Identity.Keys) == 0 {
		return all
	}
	return choose(repeats, failure("two computed items of %s are the same item", current.name()), all)
}
