package guard

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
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

func keyItems(identity *schema.Identity, list *jsontree.Node) keyedItems {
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
// one that it follows in the mutated list.
func (w Write) restrictKeyedItems(s site, sentList, mutatedList, storedList *jsontree.Node) *jsontree.Node {
	identity, item := s.t.Identity, site{s.freeze, s.policy, s.t.Item()}
	sent, mutated, stored := keyItems(identity, sentList), keyItems(identity, mutatedList), keyItems(identity, storedList)

	start := itemID{repeat: -1}
	added, previous := map[itemID][]*jsontree.Node{}, start
	for _, id := range mutated.ids {
		if sent.byID[id] != nil {
			previous = id
		} else if kept := w.restrictNewItem(item, id, mutated.byID[id], stored.byID[id]); kept != nil {
			added[previous] = append(added[previous], kept)
		}
	}
	items := added[start]
	for _, id := range sent.ids {
		if edited := mutated.byID[id]; edited != nil {
			items = append(items, w.restrict(item, sent.byID[id], edited, stored.byID[id]))
		} else if stored.byID[id] != nil && s.policy != schema.RemoveOnly {
			items = append(items, sent.byID[id])
		}
		items = append(items, added[id]...)
	}
	if mutatedList != nil && len(items) > 0 && slices.Equal(items, mutatedList.Items()) {
		return mutatedList
	}
	return sentList.WithItems(items)
}

// restrictNewItem returns nil rather than a part of an item that nobody asked for.
func (w Write) restrictNewItem(s site, id itemID, item, stored *jsontree.Node) *jsontree.Node {
	switch {
	case s.policy == schema.AddOnly && id.repeat == 0:
		return item
	case stored == nil:
		return nil
	}
	if kept := w.restrict(s, nil, item, stored); kept == item || s.t.Same(kept, stored) {
		return kept
	}
	return nil
}
