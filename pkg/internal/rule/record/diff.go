package record

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// Differ finds the edits of one rule after another in one object. It names the items of a
// list only once, however many rules add to its end. Its zero value is ready for use.
type Differ struct {
	// inOwn is for the user's own lists, which stay as they are, and inEdited for the rules' versions of them.
	inOwn, inEdited merge.Locator
}

// Between returns the edits with which one rule turned before into after. Both are
// edited copies of own. To undo the edits, go through them from the last to the first.
func (d *Differ) Between(author Author, t *kubeschema.Type, own, before, after *jsontree.Node) []Edit {
	d.inEdited.ForgetEarlierVersions()
	found := ruleDiffer{Differ: d, author: author}
	found.value(nil, t, own, before, after)
	return found.edits
}

// ruleDiffer gathers the edits of one rule.
type ruleDiffer struct {
	*Differ
	author Author
	edits  []Edit
}

func (d *ruleDiffer) add(path fieldpath.Path, was, value *jsontree.Node, after *fieldpath.Segment) {
	d.edits = append(d.edits, Edit{Author: d.author, Path: path, Was: was, Value: value, After: after})
}

func (d *ruleDiffer) value(path fieldpath.Path, t *kubeschema.Type, own, before, after *jsontree.Node) {
	bothAre := func(kind jsontree.Kind) bool { return before.Kind() == kind && after.Kind() == kind }
	switch {
	case before == after, before.IsNull() && after.IsNull():
	case before.IsNull():
		// If the user has a value here, an earlier rule removed it, and together the two overwrite it.
		d.add(path, orNil(own), after, nil)
	case bothAre(jsontree.Object):
		// The same edits are to give the same record, in whatever order the object has its keys.
		keys := jsontree.ChangedKeys(before, after)
		slices.Sort(keys)
		for _, key := range keys {
			d.value(path.Join(fieldpath.Segment{Key: key}), t.Child(key), own.Get(key), before.Get(key), after.Get(key))
		}
	case bothAre(jsontree.Array) && t.Identity != nil:
		listDiffer{ruleDiffer: d, path: path, t: t, own: own, before: before, after: after}.run()
	case !jsontree.Equal(before, after):
		// That includes a list whose items have no identity. An index may name another item by the next write.
		d.add(path, before, orNil(after), nil)
	}
}

func orNil(value *jsontree.Node) *jsontree.Node {
	if value.IsNull() {
		return nil
	}
	return value
}
