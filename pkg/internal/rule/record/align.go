package record

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Align returns mutated, which rules have made of own, with each edit that they made again as
// an earlier form of the object has it: with the API server's defaults, and at its place in its list.
// Without that, every write of an object with a record would get a patch.
func Align(t *kubeschema.Type, own, earlier, mutated *jsontree.Node) *jsontree.Node {
	switch {
	case earlier == own || mutated == own || mutated.Kind() != earlier.Kind():
		return mutated
	case mutated.Kind() == jsontree.Object:
		return alignFields(t, own, earlier, mutated)
	case mutated.Kind() == jsontree.Array && t.Identity != nil:
		return alignItems(t, own, earlier, mutated)
	default:
		return mutated
	}
}

func alignFields(t *kubeschema.Type, own, earlier, mutated *jsontree.Node) *jsontree.Node {
	var changes []jsontree.Member
	for _, key := range jsontree.ChangedKeys(own, mutated) {
		ownValue, earlierValue, value := own.Get(key), earlier.Get(key), mutated.Get(key)
		// Inside a map of the user's own, a rule may remove what Same takes for a default.
		isInsideOwn := ownValue.Kind() == jsontree.Object || ownValue.Kind() == jsontree.Array && t.Child(key).Identity != nil
		switch {
		case jsontree.Equal(earlierValue, ownValue):
		case (!isInsideOwn || earlierValue.IsNull()) && t.SameField(key, value, earlierValue):
			value = earlierValue
		default:
			value = Align(t.Child(key), ownValue, earlierValue, value)
		}
		changes = append(changes, jsontree.Member{Key: key, Value: value})
	}
	return mutated.With(changes...)
}

func alignItems(t *kubeschema.Type, own, earlier, mutated *jsontree.Node) *jsontree.Node {
	ownItems, earlierItems, mutatedItems := t.Identity.KeyItems(own), t.Identity.KeyItems(earlier), t.Identity.KeyItems(mutated)
	// An item is still the user's after a rule has given it another identity, such as another host.
	edited := map[kubeschema.ItemID]bool{}
	for i, origin := range jsontree.Origins(own, mutated) {
		edited[mutatedItems.IDs[i]] = origin != nil
	}
	isOwn := func(id kubeschema.ItemID) bool { return ownItems.Has(id) || edited[id] }

	var items []*jsontree.Node
	for _, id := range inEarlierOrder(mutatedItems.IDs, earlierItems, isOwn) {
		item := mutatedItems.Get(id)
		if !ownItems.Has(id) && t.Item().Same(item, earlierItems.Get(id)) {
			item = earlierItems.Get(id)
		} else {
			item = Align(t.Item(), ownItems.Get(id), earlierItems.Get(id), item)
		}
		items = append(items, item)
	}
	if own.IsNull() {
		return earlier.WithItems(items) // The patch can then edit the list that was sent, and need not replace it.
	}
	return mutated.WithItems(items)
}

// inEarlierOrder rearranges those of some items that an earlier list has too into that list's
// order. It leaves them as they are if that would rearrange the user's own items.
func inEarlierOrder(ids []kubeschema.ItemID, earlier kubeschema.KeyedItems, isOwn func(kubeschema.ItemID) bool) []kubeschema.ItemID {
	isPresent := map[kubeschema.ItemID]bool{}
	for _, id := range ids {
		isPresent[id] = true
	}
	common := kubeschema.Only(earlier.IDs, func(id kubeschema.ItemID) bool { return isPresent[id] })
	arranged := slices.Clone(ids)
	for i, id := range ids {
		if earlier.Has(id) {
			arranged[i], common = common[0], common[1:]
		}
	}
	if !slices.Equal(kubeschema.Only(arranged, isOwn), kubeschema.Only(ids, isOwn)) {
		return ids
	}
	return arranged
}
