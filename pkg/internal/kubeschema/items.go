package kubeschema

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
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

// ItemSegment names an item of a list of this type by its identity, or as [*] if it has none.
func (t *Type) ItemSegment(item *jsontree.Node) fieldpath.Segment {
	var segment fieldpath.Segment
	if t.Identity == nil {
		return segment
	}
	if item.IsScalar() {
		segment.Tests = []fieldpath.Test{{Value: item.Text()}}
	}
	for _, key := range t.Identity.keysOf(item) {
		if text := item.Get(key.Path...).Text(); text != "" && text != key.Default {
			segment.Tests = append(segment.Tests, fieldpath.Test{Field: key.Path, Value: text})
		}
	}
	return segment
}

// ItemSegments names each item of a list so that no two are alike.
func (t *Type) ItemSegments(list *jsontree.Node) []fieldpath.Segment {
	segments := make([]fieldpath.Segment, len(list.Items()))
	earlier := map[fieldpath.ID]int{}
	for i, item := range list.Items() {
		segment := t.ItemSegment(item)
		alike := segment.ID()
		segment.Nth = earlier[alike]
		earlier[alike]++
		// Each pod template is judged on its own, so a message must say which one it is about.
		segment.Numbered = t.HoldsPods && (segment.Tests == nil || segment.Nth > 0)
		segments[i] = segment
	}
	return segments
}
