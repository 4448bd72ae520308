package guard

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// keyedLists are the values of a list whose items have an identity.
type keyedLists struct {
	object, mutated, oldObject kubeschema.KeyedItems
}

func (l keyedLists) item(id kubeschema.ItemID) values {
	return values{object: l.object.Get(id), mutated: l.mutated.Get(id), oldObject: l.oldObject.Get(id)}
}

// restrictKeyedItems is restrict for a list whose items have an identity, and are judged one by one.
func (w Write) restrictKeyedItems(p place, v values) *jsontree.Node {
	identity := p.t.Identity
	lists := keyedLists{object: identity.KeyItems(v.object), mutated: identity.KeyItems(v.mutated), oldObject: identity.KeyItems(v.oldObject)}

	kept := map[kubeschema.ItemID]*jsontree.Node{}
	for _, id := range lists.mutated.IDs {
		if lists.object.Has(id) {
			kept[id] = w.restrict(p.item(), lists.item(id))
		} else {
			kept[id] = w.restrictNewItem(p.item(), id, lists.item(id))
		}
	}
	// An item that the rules removed comes back if it is stored, unless the list may lose items.
	for _, id := range lists.object.IDs {
		if !lists.mutated.Has(id) && lists.oldObject.Has(id) && p.policy != kubeschema.RemoveOnly {
			kept[id] = lists.object.Get(id)
		}
	}

	var items []*jsontree.Node
	for _, id := range lists.order(func(id kubeschema.ItemID) bool { return kept[id] != nil }) {
		items = append(items, kept[id])
	}
	if len(items) > 0 && slices.Equal(items, v.mutated.Items()) {
		return v.mutated
	}
	return v.object.WithItems(items)
}

// restrictNewItem returns an item that the rules added, or nil if it is held back. If only some
// of the item's fields may stay, they are kept only if they make up the item that is stored.
// Anything else would be an item that no rule wrote.
func (w Write) restrictNewItem(p place, id kubeschema.ItemID, v values) *jsontree.Node {
	isFirstOfItsIdentity := id.Repeat == 0
	if p.policy == kubeschema.AddOnly && isFirstOfItsIdentity {
		return v.mutated
	}
	if v.oldObject == nil {
		return nil
	}
	kept := w.restrict(p, v)
	if kept == v.mutated || p.t.Same(kept, v.oldObject) {
		return kept
	}
	return nil
}

// order returns the items that are kept, in the order that they are to have.
//
// The API server takes a list in another order for a changed one. In the stored list,
// items stand by the age of the rules that added them, which today's rules cannot know.
// So that order is used if it has all the kept items, and leaves the request's own
// items in the order that the request or the rules gave them.
func (l keyedLists) order(isKept func(kubeschema.ItemID) bool) []kubeschema.ItemID {
	requested := l.requestedOrder(isKept)
	stored := kubeschema.Only(l.oldObject.IDs, isKept)
	if len(stored) != len(requested) {
		return requested
	}
	ownAsStored := kubeschema.Only(stored, l.object.Has)
	ownAsRequested := kubeschema.Only(requested, l.object.Has)
	ownAsMutated := kubeschema.Only(kubeschema.Only(l.mutated.IDs, isKept), l.object.Has)
	if slices.Equal(ownAsStored, ownAsRequested) || slices.Equal(ownAsStored, ownAsMutated) {
		return stored
	}
	return requested
}

// requestedOrder keeps the request's items in their order, and puts each
// new item after the one of them that it follows in the mutated list.
func (l keyedLists) requestedOrder(isKept func(kubeschema.ItemID) bool) []kubeschema.ItemID {
	start := kubeschema.ItemID{Repeat: -1} // No item has this ID.
	newAfter := map[kubeschema.ItemID][]kubeschema.ItemID{}
	previous := start
	for _, id := range l.mutated.IDs {
		if l.object.Has(id) {
			previous = id
		} else {
			newAfter[previous] = append(newAfter[previous], id)
		}
	}
	order := newAfter[start]
	for _, id := range l.object.IDs {
		order = append(order, id)
		order = append(order, newAfter[id]...)
	}
	return kubeschema.Only(order, isKept)
}

// restrictItemsByIndex is restrict for a list whose items have no identity. Such a list
// is held back whole, unless it is a list of maps that has the same length in all its
// forms. That is how a step with each leaves it, and its items then pair up by index.
func (w Write) restrictItemsByIndex(p place, v values) *jsontree.Node {
	length := len(v.mutated.Items())
	isNewList := v.object.IsNull()
	if length == 0 || len(v.oldObject.Items()) != length {
		return v.object
	}
	if !isNewList && len(v.object.Items()) != length {
		return v.object
	}

	items := make([]*jsontree.Node, length)
	for i, mutated := range v.mutated.Items() {
		if mutated.Kind() != jsontree.Object {
			return v.object
		}
		item := values{mutated: mutated, oldObject: v.oldObject.Items()[i]}
		if !isNewList {
			item.object = v.object.Items()[i]
		}
		items[i] = w.restrict(p.item(), item)
		if items[i] == nil {
			return v.object
		}
	}

	// As with a new item, a part of a new list is of use only if it is what is stored.
	restricted := v.object.WithItems(items)
	if isNewList && !p.t.Same(restricted, v.oldObject) {
		return v.object
	}
	return restricted
}
