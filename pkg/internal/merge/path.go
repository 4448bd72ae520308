package merge

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
)

// pathError is a failure at a place in the object.
type pathError struct {
	path fieldpath.Path
	err  error
}

func (e *pathError) Error() string { return fmt.Sprintf("%s: %v", e.path, e.err) }
func (e *pathError) Unwrap() error { return e.err }

// At returns the error as seen from further up, with segments leading to its place.
func At(err error, segments ...fieldpath.Segment) error {
	if len(segments) == 0 {
		return err
	}
	if inner, ok := errors.AsType[*pathError](err); ok {
		return &pathError{slices.Concat(segments, inner.path), inner.err}
	}
	return &pathError{segments, err}
}

// ItemSegment names a list item by its identity, or as [*] if it has none.
func ItemSegment(list *schema.Type, item *jsontree.Node) fieldpath.Segment {
	var segment fieldpath.Segment
	if list.Identity == nil {
		return segment
	}
	if item.IsScalar() {
		segment.Tests = []fieldpath.Test{{Value: item.Text()}}
	}
	for _, key := range list.Identity.Keys {
		if text := item.Get(key.Path...).Text(); text != "" && text != key.Default {
			segment.Tests = append(segment.Tests, fieldpath.Test{Field: key.Path, Value: text})
		}
	}
	return segment
}

// PathOf returns a pointer into root as a rule would write it.
func PathOf(t *schema.Type, root *jsontree.Node, pointer jsontree.Pointer) fieldpath.Path {
	return pathOf(t, root, pointer, nil)
}

// Changes returns the paths at which after differs from before.
func Changes(t *schema.Type, before, after *jsontree.Node) []fieldpath.Path {
	edits := jsontree.Diff(before, after)
	paths := make([]fieldpath.Path, len(edits))
	for i, edit := range edits {
		paths[i] = pathOf(t, after, edit.Path, edit.Removed)
	}
	return paths
}

// pathOf takes removed, if set, for the value at the pointer.
func pathOf(t *schema.Type, node *jsontree.Node, pointer jsontree.Pointer, removed *jsontree.Node) fieldpath.Path {
	path := make(fieldpath.Path, len(pointer))
	for i, token := range pointer {
		if node.Kind() != jsontree.Array {
			path[i].Key, node, t = token, node.Get(token), t.Child(token)
			continue
		}
		if removed != nil && i == len(pointer)-1 {
			node = removed
		} else {
			index, _ := strconv.Atoi(token) // The pointer was made from this tree.
			node = node.Items()[index]
		}
		path[i], t = ItemSegment(t, node), t.Item()
	}
	return path
}
