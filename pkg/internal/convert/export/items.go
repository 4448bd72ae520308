package export

import "github.com/kubegraft/kubegraft/pkg/internal/kubeschema"

// restrictItems handles a list without an identity. It is one value, unless it
// is a list of maps whose items line up.
func (c *compiler) restrictItems(s site, e edit) value {
	item := s.item()
	kept := e.sent
	if s.policy == kubeschema.Mutable {
		return e.mutated
	}
	if shape := item.reach.shape(item.t); item.reach != nil && (shape == kubeschema.Struct || shape == kubeschema.Map) {
		size := func(v value) value { return code("%s.size()", v.or(emptyList)) }
		lined := and(code("%s > 0", size(e.mutated)), code("%s == %s", size(e.mutated), size(e.stored)),
			or(e.sent.isNull(), code("%s == %s", size(e.mutated), size(e.sent))))
		items := c.eachIndexed(e.mutated, "transformList", func(i, mutated value) value {
			return c.restrict(item, edit{e.sent.at(i), mutated, e.stored.at(i).known()}).dyn()
		})
		kept = choose(lined, c.let("kept", items, func(items value) value {
			whole := and(not(code("null in %s", items)), or(not(e.sent.isNull()), c.same(s.t, s.reach, items, e.stored.known())))
			return choose(whole, items, e.sent)
		}), e.sent)
	}
	return choose(c.sameIfWritten(s, e), e.mutated, kept)
}

// labels returns a label for each item of a list. It tells apart even the items
// that share an identity, as env names may, and has no line break.
func (c *compiler) labels(t *kubeschema.Type, items value) value {
	ids := c.each(items.or(emptyList), "map", func(item value) value { return code("strings.quote(%s)", c.idOf(t, item)) })
	return code(`[%s].map(ids, ids.transformList(i, id,
		ids.indexOf(id) == i ? id : id + string(ids.transformList(j, other, j < i && other == id, j).size())))[0]`, ids)
}

// restrictKeyedItems keeps the order as sent, and puts each new item after the
// one that it follows in the mutated list, unless the stored list has a place for it.
func (c *compiler) restrictKeyedItems(s site, e edit) value {
	three := code("[%s, %s, %s]", e.sent.dyn(), e.mutated.dyn(), e.stored.dyn())
	items := c.let("lists", three, func(lists value) value {
		all := c.each(lists, "map", func(items value) value { return c.labels(s.t, items.nullable()) })
		return c.let("labels", all, func(labels value) value {
			index := code("%s.transformList(n, each, each.transformMapEntry(i, label, {label: %s[n][i]}))", labels, lists)
			return c.let("byLabel", index, func(index value) value {
				nth := func(v value, n int) value { return named(code("%s[%d]", v, n).text) }
				byLabel := edit{nth(index, 0), nth(index, 1), nth(index, 2)}
				return c.keepItems(s, edit{nth(labels, 0), nth(labels, 1), nth(labels, 2)}, byLabel)
			})
		})
	})
	return c.unlessEmpty(items, e.sent)
}

// keepItems takes the labels of the three lists, and their items by label. It
// prefers the stored order where guard.storedOrder does.
func (c *compiler) keepItems(s site, labels, byLabel edit) value {
	order := s.order(labels.sent, labels.mutated, byLabel.sent)
	keep := func(label value) value {
		return c.letEdit(byLabel.at(label), func(e edit) value { return c.restrictItem(s, label, e) })
	}
	if !s.reach.has(grown) && !s.reach.item().has(rewritten) {
		return c.mapItems(order, keep)
	}
	only := func(labels, among value) value { return code("%s.filter(label, label in %s)", labels, among) }
	return c.let("order", order, func(order value) value {
		all := c.eachIndexed(order, "transformMapEntry", func(_, label value) value { return code("{%s: %s}", label, keep(label).dyn()) })
		return c.let("kept", withoutNullEntries(all), func(kept value) value {
			own := func(labels value) value { return only(only(labels, kept), byLabel.sent) }
			asStored := and(code("%s.size() == %s.size()", only(labels.stored, kept), kept),
				code("%s in [%s, %s]", own(labels.stored), own(order), own(labels.mutated)))
			return code("%[1]s.map(label, label in %[2]s, %[2]s[label])", choose(asStored, labels.stored, order), kept)
		})
	})
}

// order returns the labels of both lists as one. CEL can flatten only strings.
func (s site) order(sent, mutated, isSent value) value {
	renames := s.reach.item().has(rewritten)
	switch {
	case !renames && !s.reach.has(shrunk|cleared):
		return mutated
	case !renames && !s.reach.has(grown):
		return sent
	}
	earlier := code(`[""] + %s.transformList(j, other, j < i && other in %s, other)`, mutated, isSent)
	previous := bind("earlier", earlier, named("earlier[earlier.size() - 1]"))
	follows := code("%s.transformList(i, label, !(label in %s), [dyn(label), %s])", mutated, isSent, previous)
	return code(`[%s].map(added, ([""] + %s).map(label, ([label] + added.map(a, a[1] == label, a[0])).join("\n")))[0]
		.join("\n").split("\n").filter(label, label != "")`, follows, sent)
}

// restrictItem returns null rather than a part of an item that nobody asked for.
func (c *compiler) restrictItem(list site, label value, e edit) value {
	s := list.item()
	edited := edit{e.sent, e.mutated.known(), e.stored}
	kept := c.restrict(s, edited)
	if list.reach.has(grown) || s.reach.has(rewritten) {
		kept = c.let("kept", kept, func(kept value) value {
			whole := and(not(e.stored.isNull()), or(equal(kept, e.mutated), c.same(s.t, s.reach, kept, e.stored.known())))
			return choose(or(not(e.sent.isNull()), whole), kept, null)
		})
		if s.policy == kubeschema.AddOnly {
			kept = choose(and(e.sent.isNull(), code(`%s.endsWith("\"")`, label)), e.mutated, kept)
		}
	}
	if !list.reach.has(shrunk|cleared) && !s.reach.has(rewritten) {
		return kept
	}
	gone := null
	if s.policy != kubeschema.RemoveOnly {
		gone = choose(e.stored.isNull(), null, e.sent)
	}
	return choose(e.mutated.isNull(), gone, kept)
}
