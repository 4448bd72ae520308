package merge

import (
	"fmt"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Visitor returns a value's replacement, or nil to remove it.
type Visitor func(*jsontree.Node) (*jsontree.Node, error)

// Visit calls visit on each value that path leads to. An absent path is no
// error, but one that meets a value of another shape is.
func Visit(node *jsontree.Node, t *kubeschema.Type, path fieldpath.Path, visit Visitor) (*jsontree.Node, error) {
	return walker{visit: visit}.walk(node, t, path)
}

// Remove removes each value that path leads to, and returns nil for the empty path.
func Remove(node *jsontree.Node, t *kubeschema.Type, path fieldpath.Path) *jsontree.Node {
	remove := func(*jsontree.Node) (*jsontree.Node, error) { return nil, nil }
	node, _ = walker{visit: remove, lenient: true}.walk(node, t, path) // Neither part can fail.
	return node
}

type walker struct {
	visit Visitor
	// lenient takes a value of another shape for an absent path.
	lenient bool
}

func (w walker) walk(node *jsontree.Node, t *kubeschema.Type, path fieldpath.Path) (*jsontree.Node, error) {
	if node.IsNull() {
		return node, nil
	}
	if len(path) == 0 {
		return w.visit(node)
	}
	segment, want := path[0], jsontree.Object
	if segment.Items() {
		want = jsontree.Array
	}
	switch {
	case node.Kind() != want && w.lenient:
		return node, nil
	case node.Kind() != want:
		return nil, fmt.Errorf("the rule expects %s where the object has %s", want, node.Kind())
	case segment.Items():
		return w.items(node, t, path)
	}
	child, err := w.walk(node.Get(segment.Key), t.Child(segment.Key), path[1:])
	if err != nil {
		return nil, At(err, segment)
	}
	return node.With(jsontree.Member{Key: segment.Key, Value: child}), nil
}

func (w walker) items(list *jsontree.Node, t *kubeschema.Type, path fieldpath.Path) (*jsontree.Node, error) {
	items := slices.Clone(list.Items())
	for i, item := range items {
		if !selects(path[0], t, item) {
			continue
		}
		edited, err := w.walk(item, t.Item(), path[1:])
		if err != nil {
			return nil, At(err, ItemSegment(t, item))
		}
		items[i] = edited
	}
	return list.WithItems(slices.DeleteFunc(items, func(item *jsontree.Node) bool { return item == nil })), nil
}

// selects reports whether a segment chooses an item. It fills in the defaults of the
// item's keys first, so that [protocol=TCP] chooses a port that leaves its protocol out.
func selects(segment fieldpath.Segment, list *kubeschema.Type, item *jsontree.Node) bool {
	if len(segment.Tests) > 0 && list.Identity != nil {
		for _, key := range list.Identity.Keys {
			if key.Default != "" && item.Get(key.Path...).Text() == "" {
				item = item.Put(key.Path, jsontree.NewString(key.Default))
			}
		}
	}
	return segment.Matches(item)
}
