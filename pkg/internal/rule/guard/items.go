package guard

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// itemID tells apart even the items that share an identity, as env names may.
type itemID struct {
	identity string
	repeat   int
}

type keyedItems struct {
	ids  []itemID
	byID map[itemID]*jsontree.Node
}

func keyItems(identity *kubeschema.Identity, list *jsontree.Node) keyedItems {
	k := keyedItems{byID: map[itemID]*jsontree.Node{}}
	repeats := map[string]int{}
	for _, item := range list.Items() {
		text := identity.Of(item)
		id := itemID{text, repeats[text]}
		repeats[text]++
		k.ids, k.byID[id] = append(k.ids, id), item
	}
	return k
}

// restrictKeyedItems keeps the order as sent, and puts each new item after the
// one that it follows in the mutated list, unless the stored list has a place for it.
func (w Write) restrictKeyedItems(s site, sentList, mutatedList, storedList *jsontree.Node) *jsontree.Node {
	identity, item := s.t.Identity, site{s.freeze, s.policy, s.t.Item()}
	sent, mutated, stored := keyItems(identity, sentList), keyItems(identity, mutatedList), keyItems(identity, storedList)

	start := itemID{repeat: -1}
	kept, added, previous := map[itemID]*jsontree.Node{}, map[itemID][]itemID{}, start
	for _, id := range mutated.ids {
		if sent.byID[id] != nil {
			kept[id], previous = w.restrict(item, sent.byID[id], mutated.byID[id], stored.byID[id]), id
		} else if value := w.restrictNewItem(item, id, mutated.byID[id], stored.byID[id]); value != nil {
			kept[id], added[previous] = value, append(added[previous], id)
		}
	}
	order := append(make([]itemID, 0, len(sent.ids)+len(added)), added[start]...)
	for _, id := range sent.ids {
		if mutated.byID[id] == nil && stored.byID[id] != nil && s.policy != kubeschema.RemoveOnly {
			kept[id] = sent.byID[id]
		}
		if kept[id] != nil {
			order = append(order, id)
		}
		order = append(order, added[id]...)
	}
	if !slices.Equal(order, stored.ids) {
		order = storedOrder(order, only(stored.ids, kept), only(mutated.ids, kept), sent)
	}
	items := make([]*jsontree.Node, len(order))
	for i, id := range order {
		items[i] = kept[id]
	}
	if mutatedList != nil && len(items) > 0 && slices.Equal(items, mutatedList.Items()) {
		return mutatedList
	}
	return sentList.WithItems(items)
}

// storedOrder prefers the stored order, in which items stand by the age of the
// rules that added them. It must have every item, and move none that was sent
// unless a rule does.
func storedOrder(order, stored, mutated []itemID, sent keyedItems) []itemID {
	own := only(stored, sent.byID)
	if len(stored) == len(order) && (slices.Equal(own, only(order, sent.byID)) || slices.Equal(own, only(mutated, sent.byID))) {
		return stored
	}
	return order
}

func only(ids []itemID, among map[itemID]*jsontree.Node) []itemID {
	return slices.DeleteFunc(slices.Clone(ids), func(id itemID) bool { return among[id] == nil })
}

// restrictNewItem returns nil rather than a part of an item that nobody asked for.
func (w Write) restrictNewItem(s site, id itemID, item, stored *jsontree.Node) *jsontree.Node {
	switch {
	case s.policy == kubeschema.AddOnly && id.repeat == 0:
		return item
	case stored == nil:
		return nil
	}
	if kept := w.restrict(s, nil, item, stored); kept == item || s.t.Same(kept, stored) {
		return kept
	}
	return nil
}
