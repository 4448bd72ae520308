package merge

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// PathError is a failure at a place in the object.
type PathError struct {
	Path fieldpath.Path
	Err  error
}

func (e *PathError) Error() string { return fmt.Sprintf("%s: %v", e.Path, e.Err) }
func (e *PathError) Unwrap() error { return e.Err }

// At returns the error as seen from further up, with segments leading to its place.
func At(err error, segments ...fieldpath.Segment) error {
	if len(segments) == 0 {
		return err
	}
	if inner, ok := errors.AsType[*PathError](err); ok {
		return &PathError{slices.Concat(segments, inner.Path), inner.Err}
	}
	return &PathError{segments, err}
}

// ItemSegment names a list item by its identity, or as [*] if it has none.
func ItemSegment(list *kubeschema.Type, item *jsontree.Node) fieldpath.Segment {
	return list.ItemSegment(item)
}

// PathOf returns a pointer into root as a rule would write it.
func PathOf(t *kubeschema.Type, root *jsontree.Node, pointer jsontree.Pointer) fieldpath.Path {
	path, _ := pathOf(t, root, pointer, nil, new(Locator).byIdentity)
	return path
}

// Changes returns the paths at which after differs from before.
func Changes(t *kubeschema.Type, before, after *jsontree.Node) []fieldpath.Path {
	edits := jsontree.Diff(before, after)
	paths := make([]fieldpath.Path, len(edits))
	var locator Locator
	for i, edit := range edits {
		paths[i], _ = pathOf(t, after, edit.Path, edit.Removed, locator.byIdentity)
	}
	return paths
}

// itemNamer returns the segment for the item at an index of a list.
type itemNamer func(t *kubeschema.Type, list *jsontree.Node, index int) fieldpath.Segment

// byIdentity looks at no other item, and so does not tell apart those that are alike. Pod
// templates are the exception, since a guard may hold an edit in one and keep the same in the next.
func (l *Locator) byIdentity(t *kubeschema.Type, list *jsontree.Node, index int) fieldpath.Segment {
	if t.HoldsPods {
		return l.Item(t, list, index)
	}
	return ItemSegment(t, list.Items()[index])
}

// pathOf is PathOf that also returns the type at the pointer. If the pointer is that of a
// removal, the value is no longer in node, and must be given as removed.
func pathOf(t *kubeschema.Type, node *jsontree.Node, pointer jsontree.Pointer, removed *jsontree.Node, name itemNamer) (fieldpath.Path, *kubeschema.Type) {
	path := make(fieldpath.Path, len(pointer))
	for i, token := range pointer {
		if node.Kind() != jsontree.Array {
			path[i].Key = token
			node, t = node.Get(token), t.Child(token)
			continue
		}
		if removed != nil && i == len(pointer)-1 {
			path[i] = ItemSegment(t, removed)
			return path, t.Item()
		}
		index, _ := strconv.Atoi(token) // The pointer was made from this tree.
		path[i] = name(t, node, index)
		node, t = node.Items()[index], t.Item()
	}
	return path, t
}
