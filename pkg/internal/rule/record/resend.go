package record

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// forms are what the four forms of an object have at one place. Each is nil if it is absent.
type forms struct {
	object, own, oldObject, oldOwn *jsontree.Node
	// mutated, if set, is what the rules make of own. Where that comes to the
	// stored value it is preferred, since it lacks the API server's defaults.
	mutated *jsontree.Node
}

func (f forms) get(keys ...string) forms {
	return forms{f.object.Get(keys...), f.own.Get(keys...), f.oldObject.Get(keys...), f.oldOwn.Get(keys...), f.mutated.Get(keys...)}
}

// withStoredEdits returns object with the stored value wherever the user's own has not changed.
// For a manifest that is sent again, that is the stored object. same compares two values of this place.
func (f forms) withStoredEdits(t *kubeschema.Type, same func(value, stored *jsontree.Node) bool) *jsontree.Node {
	bothAre := func(kind jsontree.Kind) bool { return f.object.Kind() == kind && f.oldObject.Kind() == kind }
	switch {
	case f.object == f.own && f.oldObject == f.oldOwn:
		return f.object // Neither has an edit here.
	case bothAre(jsontree.Object):
		return f.withStoredFields(t)
	case bothAre(jsontree.Array) && t.Identity != nil:
		return f.withStoredItems(t)
	case jsontree.Equal(f.object, f.oldObject) || !same(f.own, f.oldOwn):
		return f.object
	case f.mutated != nil && same(f.mutated, f.oldObject):
		return f.mutated
	default:
		return f.oldObject
	}
}

func (f forms) withStoredFields(t *kubeschema.Type) *jsontree.Node {
	keys := jsontree.ChangedKeys(f.oldOwn, f.oldObject)
	for _, key := range jsontree.ChangedKeys(f.own, f.object) {
		if f.oldOwn.Get(key) == f.oldObject.Get(key) {
			keys = append(keys, key)
		}
	}
	var changes []jsontree.Member
	for _, key := range keys {
		if field := t.Fields[key]; field != nil && field.Alias {
			continue // The API server overwrites it.
		}
		same := func(value, stored *jsontree.Node) bool { return t.SameField(key, value, stored) }
		changes = append(changes, jsontree.Member{Key: key, Value: f.get(key).withStoredEdits(t.Child(key), same)})
	}
	return f.object.With(changes...)
}

func (f forms) withStoredItems(t *kubeschema.Type) *jsontree.Node {
	object, own := t.Identity.KeyItems(f.object), t.Identity.KeyItems(f.own)
	oldObject, oldOwn := t.Identity.KeyItems(f.oldObject), t.Identity.KeyItems(f.oldOwn)
	mutated := t.Identity.KeyItems(f.mutated)
	onlyStored := kubeschema.Only(oldObject.IDs, func(id kubeschema.ItemID) bool { return !object.Has(id) })
	onlySent := kubeschema.Only(object.IDs, func(id kubeschema.ItemID) bool { return !oldObject.Has(id) })

	// The API server takes a list in another order for a changed one.
	ids := slices.Concat(object.IDs, onlyStored)
	if slices.Equal(own.IDs, oldOwn.IDs) {
		ids = slices.Concat(oldObject.IDs, onlySent)
	}
	var items []*jsontree.Node
	for _, id := range ids {
		item := forms{object.Get(id), own.Get(id), oldObject.Get(id), oldOwn.Get(id), mutated.Get(id)}
		items = append(items, item.withStoredEdits(t.Item(), t.Item().Same))
	}
	return f.object.WithItems(withoutNils(items))
}
