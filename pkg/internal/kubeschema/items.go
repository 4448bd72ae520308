package kubeschema

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// ItemID is equal for the items of two lists that are the same item. A list may have
// an identity twice, as env may have a name. Such items pair up in their order.
type ItemID struct {
	Identity string
	// Repeat counts the earlier items of the list that have this identity.
	Repeat int
}

// KeyedItems are the items of a list, by which they can be paired with those of another.
type KeyedItems struct {
	// IDs are in the order of the list.
	IDs  []ItemID
	byID map[ItemID]*jsontree.Node
}

// KeyItems gives an ID to each item of a list, which may be absent.
func (id *Identity) KeyItems(list *jsontree.Node) KeyedItems {
	keyed := KeyedItems{byID: map[ItemID]*jsontree.Node{}}
	repeats := map[string]int{}
	for _, item := range list.Items() {
		identity := id.Of(item)
		itemID := ItemID{Identity: identity, Repeat: repeats[identity]}
		repeats[identity]++
		keyed.IDs = append(keyed.IDs, itemID)
		keyed.byID[itemID] = item
	}
	return keyed
}

// Only returns those of some IDs that pass a test.
func Only(ids []ItemID, test func(ItemID) bool) []ItemID {
	return slices.DeleteFunc(slices.Clone(ids), func(id ItemID) bool { return !test(id) })
}

// Get returns the item with an ID, or nil.
func (k KeyedItems) Get(id ItemID) *jsontree.Node { return k.byID[id] }

// Has reports whether the list has an item with an ID.
func (k KeyedItems) Has(id ItemID) bool { return k.byID[id] != nil }
