package merge

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// A fragment's {} and [] are always written as these, which tells them from a
// map or list that a removal has emptied.
var emptyMap, emptyList = jsontree.NewObject(), jsontree.NewArray()

// Net returns after without what edits that cancel each other leave behind: the
// parents of a value that was added and removed, a zero value that the API server
// drops, and a quantity that is as before but for its spelling.
func Net(t *kubeschema.Type, before, after *jsontree.Node) *jsontree.Node {
	switch {
	case before == after:
		return after
	case after.Kind() == jsontree.Object:
		return netFields(t, before, after)
	case after.Kind() == jsontree.Array && t.Identity != nil:
		return netItems(t, before, after)
	case after.IsScalar() && t.Same(after, before):
		return before
	default:
		return after
	}
}

func netFields(t *kubeschema.Type, before, after *jsontree.Node) *jsontree.Node {
	var changes []jsontree.Member
	for _, m := range after.Members() {
		old, child := before.Get(m.Key), t.Child(m.Key)
		value := Net(child, old, m.Value)
		if old.IsNull() && (t.Drops(m.Key, value) || isEmptied(value) && !child.Significant) {
			value = old
		}
		if value != m.Value {
			changes = append(changes, jsontree.Member{Key: m.Key, Value: value})
		}
	}
	return after.With(changes...)
}

func isEmptied(n *jsontree.Node) bool {
	return !n.IsScalar() && len(n.Members())+len(n.Items()) == 0 && n != emptyMap && n != emptyList
}

func netItems(t *kubeschema.Type, before, after *jsontree.Node) *jsontree.Node {
	olds := t.Identity.KeyItems(before)
	items := slices.Clone(after.Items())
	for i, id := range t.Identity.KeyItems(after).IDs {
		items[i] = Net(t.Item(), olds.Get(id), items[i])
	}
	return after.WithItems(items)
}
