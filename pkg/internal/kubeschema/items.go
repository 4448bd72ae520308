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
	var names ItemNames
	names.Add(t, list.Items())
	return names.Segments
}

// ItemNames names the items of one list so that no two are alike. Its zero value has none.
type ItemNames struct {
	// Segments are in the order of the list.
	Segments []fieldpath.Segment
	// alike has the indexes of the items that pass the same tests.
	alike map[fieldpath.ID][]int
}

// Add names the next items of a list of type t.
func (n *ItemNames) Add(t *Type, items []*jsontree.Node) {
	if n.alike == nil {
		n.alike = make(map[fieldpath.ID][]int, len(items))
	}
	n.Segments = slices.Grow(n.Segments, len(items))
	for _, item := range items {
		segment := t.ItemSegment(item)
		tests := segment.ID()
		segment.Nth = len(n.alike[tests])
		// Each pod template is judged on its own, so a message must say which one it is about.
		segment.Numbered = t.HoldsPods && (segment.Tests == nil || segment.Nth > 0)
		n.alike[tests] = append(n.alike[tests], len(n.Segments))
		n.Segments = append(n.Segments, segment)
	}
}

// Index returns the place of the item that a segment names, or -1.
func (n *ItemNames) Index(segment fieldpath.Segment) int {
	nth := segment.Nth
	segment.Nth = 0
	if alike := n.alike[segment.ID()]; nth < len(alike) {
		return alike[nth]
	}
	return -1
}
