package record

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// comparison finds out whether a custom kind's template differs from the stored one only
// in that it lacks what a later webhook fills in, as Knative's does a container's name.
type comparison struct {
	// isFilledIn reports whether that is what the stored template has at a path.
	isFilledIn func(fieldpath.Path) bool
	// lacking has the paths of the values that the template lacks.
	lacking []fieldpath.Path
	locator merge.Locator
}

// onlyLacks compares f.own with f.oldOwn.
func (c *comparison) onlyLacks(path fieldpath.Path, t *kubeschema.Type, f forms) bool {
	own, oldOwn := f.own, f.oldOwn
	switch {
	case t.Same(own, oldOwn):
		return true
	case oldOwn.IsNull():
		return isEmptyMetadata(path, own)
	case own.IsNull():
		if isEmptyMetadata(path, oldOwn) {
			return true
		}
		c.addLacking(path, f)
		return c.isAllFilledIn(path, oldOwn)
	case own.Kind() == jsontree.Object && oldOwn.Kind() == jsontree.Object:
		differs := func(m jsontree.Member) bool {
			field := f.get(m.Key)
			if t.Drops(m.Key, field.own) && t.Drops(m.Key, field.oldOwn) {
				return false
			}
			return !c.onlyLacks(path.Join(fieldpath.Segment{Key: m.Key}), t.Child(m.Key), field)
		}
		return !slices.ContainsFunc(oldOwn.With(own.Members()...).Members(), differs)
	case own.Kind() == jsontree.Array && oldOwn.Kind() == jsontree.Array && len(own.Items()) == len(oldOwn.Items()):
		return c.itemsOnlyLack(path, t, f)
	default:
		return false
	}
}

// itemsOnlyLack pairs the items by their index, since one may lack its very name.
func (c *comparison) itemsOnlyLack(path fieldpath.Path, t *kubeschema.Type, f forms) bool {
	stored := jsontree.Origins(f.oldObject, f.oldOwn)
	for i, own := range f.own.Items() {
		item := forms{own: own, oldOwn: f.oldOwn.Items()[i], oldObject: stored[i]}
		if !c.onlyLacks(path.Join(c.locator.Item(t, f.oldOwn, i)), t.Item(), item) {
			return false
		}
	}
	return true
}

// isAllFilledIn looks inside a map too: Knative gives a container a readiness probe, but never one with httpGet.
func (c *comparison) isAllFilledIn(path fieldpath.Path, value *jsontree.Node) bool {
	isUsers := func(m jsontree.Member) bool {
		return !c.isAllFilledIn(path.Join(fieldpath.Segment{Key: m.Key}), m.Value)
	}
	return c.isFilledIn(path) && !slices.ContainsFunc(value.Members(), isUsers)
}

// addLacking adds a map whole, unless the stored object has a rule's edits in it. An
// empty map that stayed behind could lack a required field, as a seccompProfile does its type.
func (c *comparison) addLacking(path fieldpath.Path, f forms) {
	if f.oldOwn.Kind() != jsontree.Object || jsontree.Equal(f.oldOwn, f.oldObject) {
		c.lacking = append(c.lacking, path)
		return
	}
	for _, m := range f.oldOwn.Members() {
		c.addLacking(path.Join(fieldpath.Segment{Key: m.Key}), f.get(m.Key))
	}
}

// isEmptyMetadata reports whether a value is metadata that says nothing, and so may come and go with the record.
func isEmptyMetadata(path fieldpath.Path, value *jsontree.Node) bool {
	hasContent := func(m jsontree.Member) bool { return !isEmptyMetadata(path, m.Value) }
	isEmpty := value.IsNull() || value.Kind() == jsontree.Object && !slices.ContainsFunc(value.Members(), hasContent)
	return isEmpty && len(path) > 0 && path[0].Key == "metadata"
}
