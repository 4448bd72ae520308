package merge

import (
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Locator makes and follows paths that name exactly one value. They name a list
// item by its identity rather than its index, so they stay true while other
// items come and go. A Locator names the items of each list only once, and its
// zero value is ready for use.
type Locator struct {
	lists   map[*jsontree.Node]*kubeschema.ItemNames
	indexes jsontree.ListIndexes[kubeschema.ItemNames]
}

// name returns the names of a list's items. They may go on past its end, with those of a later version.
func (l *Locator) name(t *kubeschema.Type, list *jsontree.Node) *kubeschema.ItemNames {
	if names, known := l.lists[list]; known {
		return names
	}
	names, missing := l.indexes.For(list)
	names.Add(t, missing)
	if l.lists == nil {
		l.lists = map[*jsontree.Node]*kubeschema.ItemNames{}
	}
	l.lists[list] = names
	return names
}

// ForgetEarlierVersions keeps the names of only the latest version of each list. A Locator
// that follows an object through many edits would otherwise grow with edits times items.
func (l *Locator) ForgetEarlierVersions() { l.lists = nil }

// Item returns the segment that names the item at an index of a list.
func (l *Locator) Item(t *kubeschema.Type, list *jsontree.Node, index int) fieldpath.Segment {
	return l.name(t, list).Segments[index]
}

// Index returns the place in a list of the item that a segment names, or -1.
func (l *Locator) Index(t *kubeschema.Type, list *jsontree.Node, segment fieldpath.Segment) int {
	if index := l.name(t, list).Index(segment); index < len(list.Items()) {
		return index
	}
	return -1
}

// Get returns the value at a path, or nil.
func (l *Locator) Get(t *kubeschema.Type, node *jsontree.Node, path fieldpath.Path) *jsontree.Node {
	for _, segment := range path {
		if !segment.Items() {
			node, t = node.Get(segment.Key), t.Child(segment.Key)
			continue
		}
		index := l.Index(t, node, segment)
		if index < 0 {
			return nil
		}
		node, t = node.Items()[index], t.Item()
	}
	return node
}

// Leaves returns the paths at which after differs from before. Unlike Changes,
// it names the leaves and list items in a new parent rather than the parent.
func (l *Locator) Leaves(t *kubeschema.Type, before, after *jsontree.Node) []fieldpath.Path {
	var paths []fieldpath.Path
	for _, edit := range jsontree.Diff(before, after) {
		path, edited := pathOf(t, after, edit.Path, edit.Removed, l.Item)
		paths = l.appendLeaves(paths, path, edited, edit.Value)
	}
	return paths
}

func (l *Locator) appendLeaves(paths []fieldpath.Path, path fieldpath.Path, t *kubeschema.Type, value *jsontree.Node) []fieldpath.Path {
	isItem := path[len(path)-1].Items()
	hasParts := len(value.Members()) > 0 || t.Identity != nil && len(value.Items()) > 0
	if isItem || !hasParts {
		return append(paths, path)
	}
	for _, m := range value.Members() {
		paths = l.appendLeaves(paths, path.Join(fieldpath.Segment{Key: m.Key}), t.Child(m.Key), m.Value)
	}
	for i := range value.Items() {
		paths = append(paths, path.Join(l.Item(t, value, i)))
	}
	return paths
}
