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
	// lacking has the paths of the leaves that the template lacks.
	lacking []fieldpath.Path
	locator merge.Locator
}

func (c *comparison) onlyLacks(path fieldpath.Path, t *kubeschema.Type, own, oldOwn *jsontree.Node) bool {
	switch {
	case t.Same(own, oldOwn):
		return true
	case oldOwn.IsNull():
		return isEmptyMetadata(path, own)
	case own.IsNull():
		if isEmptyMetadata(path, oldOwn) {
			return true
		}
		c.addLeaves(path, oldOwn)
		return c.isFilledIn(path)
	case own.Kind() == jsontree.Object && oldOwn.Kind() == jsontree.Object:
		differs := func(m jsontree.Member) bool {
			return !c.onlyLacks(path.Join(fieldpath.Segment{Key: m.Key}), t.Child(m.Key), own.Get(m.Key), oldOwn.Get(m.Key))
		}
		return !slices.ContainsFunc(oldOwn.With(own.Members()...).Members(), differs)
	case own.Kind() == jsontree.Array && oldOwn.Kind() == jsontree.Array && len(own.Items()) == len(oldOwn.Items()):
		for i, item := range own.Items() {
			if !c.onlyLacks(path.Join(c.locator.Item(t, oldOwn, i)), t.Item(), item, oldOwn.Items()[i]) {
				return false
			}
		}
		return true
	default:
		return false
	}
}

// addLeaves does not add a map, since the stored object may have a rule's edits in it.
func (c *comparison) addLeaves(path fieldpath.Path, value *jsontree.Node) {
	if value.Kind() != jsontree.Object {
		c.lacking = append(c.lacking, path)
	}
	for _, m := range value.Members() {
		c.addLeaves(path.Join(fieldpath.Segment{Key: m.Key}), m.Value)
	}
}

// isEmptyMetadata reports whether a value is metadata that says nothing, and so may come and go with the record.
func isEmptyMetadata(path fieldpath.Path, value *jsontree.Node) bool {
	hasContent := func(m jsontree.Member) bool { return !isEmptyMetadata(path, m.Value) }
	isEmpty := value.IsNull() || value.Kind() == jsontree.Object && !slices.ContainsFunc(value.Members(), hasContent)
	return isEmpty && path[0].Key == "metadata"
}
