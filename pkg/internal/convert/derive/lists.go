package derive

import (
	"slices"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

func hasIdentity(list *kubeschema.Type) bool { return list.Identity != nil && !list.Identity.Inferred }

// list compares two lists that differ. Either may be absent if they have an identity.
func (d *differ) list(at site, holder *kubeschema.Type, key string, before, after *jsontree.Node) {
	t := holder.Child(key)
	if !hasIdentity(t) {
		d.wholeList(at, t, before, after)
		return
	}
	l := keyedList{differ: d, site: at, t: t, field: holder.Fields[key], before: before, after: after}
	edits := d.apart(l.compare)
	switch {
	case !l.isAmbiguous:
		d.edits = append(d.edits, edits...)
	case after != nil && d.refuseRepeat(at, t, after):
	case before == nil:
		d.add(at, defaults, tidy(t, after))
	case after == nil:
		d.add(at, removes, nil)
	default:
		d.replace(at, t, after)
	}
}

// refuseRepeat reports whether a list has an item twice where a fragment cannot.
func (d *differ) refuseRepeat(at site, t *kubeschema.Type, list *jsontree.Node) bool {
	i := slices.IndexFunc(t.Identity.KeyItems(list).IDs, func(id kubeschema.ItemID) bool { return id.Repeat > 0 })
	if i < 0 || t.Identity.Loose || t.Identity.MayRepeat {
		return false
	}
	d.refuse(at.path().Join(t.ItemSegment(list.Items()[i])), "the list has this item twice, and a rule cannot tell the two apart; take one out")
	return true
}

// wholeList is for a list whose items have no identity.
func (d *differ) wholeList(at site, t *kubeschema.Type, before, after *jsontree.Node) {
	if d.extended(at, t, before.Items(), after.Items()) {
		return
	}
	if slices.ContainsFunc(after.Items(), func(item *jsontree.Node) bool { return item.Kind() == jsontree.Object }) {
		// A set would do the same, but lint takes it for a mistake.
		d.replace(at, t, after)
		return
	}
	d.add(at, sets, tidy(t, after))
}

// extended reports whether a list has only gained items at one end, of which one can show that it has.
func (d *differ) extended(at site, t *kubeschema.Type, before, after []*jsontree.Node) bool {
	gained := len(after) - len(before)
	if len(before) == 0 || gained <= 0 {
		return false
	}
	sameItem := func(a, b *jsontree.Node) bool { return same(t.Item(), a, b) }
	e := edit{site: at}
	switch {
	case slices.EqualFunc(before, after[:len(before)], sameItem):
		e.verb, e.value = appends, tidy(t, jsontree.NewArray(after[len(before):]...))
	case slices.EqualFunc(before, after[gained:], sameItem):
		e.verb, e.value = prepends, tidy(t, jsontree.NewArray(after[:gained]...))
	default:
		return false
	}
	earlier := map[string]bool{}
	for _, item := range before {
		earlier[canonical(tidy(t.Item(), item))] = true
	}
	i := slices.IndexFunc(e.value.Items(), func(item *jsontree.Node) bool { return !earlier[canonical(item)] })
	if i < 0 {
		return false
	}
	e.marker = e.value.Items()[i]
	d.edits = append(d.edits, e)
	return true
}

// keyedList compares two lists item by item.
type keyedList struct {
	*differ
	site site
	t    *kubeschema.Type
	// field is nil if the list is no field of a struct.
	field         *kubeschema.Field
	before, after *jsontree.Node
	// isAmbiguous is set if an item that has changed cannot be told from the others. The list must then be replaced.
	isAmbiguous bool
}

// gap has the items that have gone and come between two that stay, or at one end of the list.
type gap struct{ gone, come []*jsontree.Node }

// survivor is an item that both lists have.
type survivor struct{ was, is *jsontree.Node }

func (l *keyedList) compare() {
	survivors, gaps := l.align()
	if l.isAmbiguous {
		return
	}
	var newItems []*jsontree.Node
	for i, g := range gaps {
		isFirst, isLast := i == 0, i == len(gaps)-1
		if l.editInPlace(g, !isFirst && !isLast) {
			newItems = append(newItems, g.come...)
			continue
		}
		for _, item := range g.gone {
			l.edits = append(l.edits, edit{site: l.site, verb: removes, item: new(l.segment(item))})
		}
		for _, item := range g.come {
			newItems = append(newItems, item)
			l.addItem(item, isFirst, isLast)
		}
	}
	if slices.ContainsFunc(l.containerLists, l.site.path().Equal) {
		l.containers(survivors, newItems)
		return
	}
	for _, s := range survivors {
		l.changeItem(s)
	}
}

// align returns the items that stay, and the gaps around them, of which there is one more.
func (l *keyedList) align() ([]survivor, []gap) {
	was, is := l.t.Identity.KeyItems(l.before), l.t.Identity.KeyItems(l.after)
	kept := kubeschema.Only(was.IDs, is.Has)
	gaps := make([]gap, len(kept)+1)
	var survivors []survivor
	for _, id := range is.IDs {
		next := len(survivors)
		switch {
		case !was.Has(id):
			gaps[next].come = append(gaps[next].come, is.Get(id))
			l.isAmbiguous = l.isAmbiguous || id.Repeat > 0
		case id != kept[next]:
			l.refuse(l.site.path(), "its items have changed places, and rules keep the order that a list has; put them back in their order")
			return nil, nil
		default:
			survivors = append(survivors, survivor{was.Get(id), is.Get(id)})
		}
	}
	next := 0
	for _, id := range was.IDs {
		if is.Has(id) {
			next++
		} else {
			gaps[next].gone = append(gaps[next].gone, was.Get(id))
		}
	}
	return survivors, gaps
}

func (l *keyedList) addItem(item *jsontree.Node, isFirst, isLast bool) {
	isIt := func(other *jsontree.Node) bool { return l.t.Identity.Of(other) == l.t.Identity.Of(item) }
	value := jsontree.NewArray(tidy(l.t.Item(), item))
	switch {
	case !isFirst && !isLast:
		l.refuse(l.site.path().Join(l.t.ItemSegment(item)), "a rule can add an item only at the start or the end of a list; move it to one of those")
	case !isLast:
		l.add(l.site, defaultsFirst, value)
	case l.field != nil && slices.ContainsFunc(l.field.Default.Items(), isIt):
		// The API server adds such an item itself, and a default would leave that alone.
		l.add(l.site, sets, value)
	default:
		l.add(l.site, defaults, value)
	}
}

// editInPlace reports whether the items of a gap are the same ones with another identity, such as a mount with
// another path. That is taken to be so if they have kept some value, or if nothing else can put an item in that place.
func (l *keyedList) editInPlace(g gap, isInMiddle bool) bool {
	if len(g.gone) != len(g.come) {
		return false
	}
	var edits []edit
	for i, was := range g.gone {
		is := g.come[i]
		changes, isEnough := l.overwrites(was, is)
		if !isEnough || !isInMiddle && !l.resemble(was, is) {
			return false
		}
		at := l.site.inItem(l.segment(was))
		for _, change := range changes {
			edits = append(edits, edit{site: site{each: at.each, keys: change.keys}, verb: sets, value: change.value})
		}
	}
	l.edits = append(l.edits, edits...)
	return true
}

// overwrites returns the edits of an item, and whether a single set can make them all.
func (l *keyedList) overwrites(was, is *jsontree.Node) (edits []edit, isEnough bool) {
	if was.IsScalar() && is.IsScalar() {
		return []edit{{verb: sets, value: is}}, true
	}
	var d differ
	d.fields(site{}, l.t.Item(), was, is)
	needsMore := func(e edit) bool { return e.each != nil || e.verb != sets && e.verb != defaults }
	return d.edits, d.obstacle == nil && !slices.ContainsFunc(d.edits, needsMore)
}

// resemble reports whether two items have a field in common that is no part of their identity, and is more than a switch.
func (l *keyedList) resemble(was, is *jsontree.Node) bool {
	return slices.ContainsFunc(was.Members(), func(m jsontree.Member) bool {
		return m.Key != "value" && m.Value.Kind() != jsontree.Bool && !l.isKey(m.Key) && !kubeschema.IsZero(m.Value) && jsontree.Equal(m.Value, is.Get(m.Key))
	})
}

func (l *keyedList) isKey(field string) bool {
	return slices.ContainsFunc(l.t.Identity.Keys, func(key kubeschema.Key) bool { return key.Path[0] == field })
}

func (l *keyedList) changeItem(s survivor) {
	if same(l.t.Item(), s.was, s.is) {
		return
	}
	at := l.site.inItem(l.segment(s.was))
	if s.was.Kind() != jsontree.Object || s.is.Kind() != jsontree.Object {
		l.isAmbiguous = true
		return
	}
	edits := l.apart(func() { l.fields(at, l.t.Item(), s.was, s.is) })
	if l.rewritesItem(s.is, edits, at) {
		l.add(l.site, sets, jsontree.NewArray(tidy(l.t.Item(), s.is)))
		return
	}
	l.edits = append(l.edits, edits...)
}

// rewritesItem reports whether edits set all that an item has beside its identity, as they do a variable's value. Such
// an item is simply written out. Any other goes by each, so that an object which lacks the item does not get half of it.
func (l *keyedList) rewritesItem(item *jsontree.Node, edits []edit, at site) bool {
	isPartial := func(e edit) bool { return e.verb != sets || len(e.keys) != 1 || len(e.each) != len(at.each) }
	if slices.ContainsFunc(edits, isPartial) {
		return false
	}
	return !slices.ContainsFunc(tidy(l.t.Item(), item).Members(), func(m jsontree.Member) bool {
		isSet := slices.ContainsFunc(edits, func(e edit) bool { return e.keys[0] == m.Key && e.value.Kind() != jsontree.Array })
		return !l.isKey(m.Key) && !isSet
	})
}

// mostItemsNamed bounds the work, since each item's path is tried on the whole list.
const mostItemsNamed = 200

// segment returns one that chooses an item of the earlier list, and no other item of either list.
func (l *keyedList) segment(item *jsontree.Node) fieldpath.Segment {
	short := l.t.ItemSegment(item)
	l.itemsNamed++
	if l.itemsNamed > mostItemsNamed {
		l.refuse(l.site.path(), "more than "+strconv.Itoa(mostItemsNamed)+" list items have changed or gone; write a rule with each by hand")
		return short
	}
	full := fieldpath.Segment{Tests: slices.Clone(short.Tests)}
	for _, key := range l.t.Identity.Keys {
		if key.Default != "" && key.Of(item) == key.Default {
			full.Tests = append(full.Tests, fieldpath.Test{Field: key.Path, Value: key.Default})
		}
	}
	for _, segment := range []fieldpath.Segment{short, full} {
		if segment.Tests != nil && l.choosesOnly(segment, item) {
			return segment
		}
	}
	l.isAmbiguous = true
	return short
}

func (l *keyedList) choosesOnly(segment fieldpath.Segment, item *jsontree.Node) bool {
	chosen := func(list *jsontree.Node) (items []*jsontree.Node) {
		// This visitor cannot fail, and both lists are known to be lists.
		_, _ = merge.Visit(list, l.t, fieldpath.Path{segment}, func(item *jsontree.Node) (*jsontree.Node, error) {
			items = append(items, item)
			return item, nil
		})
		return items
	}
	isAnother := func(other *jsontree.Node) bool { return l.t.Identity.Of(other) != l.t.Identity.Of(item) }
	return len(chosen(l.before)) == 1 && !slices.ContainsFunc(chosen(l.after), isAnother)
}
