package patch

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// editor returns a value's replacement, or nil to remove it.
type editor func(current *jsontree.Node) (*jsontree.Node, error)

func removeValue(*jsontree.Node) (*jsontree.Node, error) { return nil, nil }

func editDocument(root *jsontree.Node, path Path, change editor) (*jsontree.Node, error) {
	if len(path.steps) == 0 || path.hasEmptyKey() {
		return nil, ErrPath
	}
	return editAt(root, path.steps, change)
}

// editAt returns node with change applied to the value that steps lead to. Like
// an editor, it returns nil if node itself is to be removed.
func editAt(node *jsontree.Node, steps []step, change editor) (*jsontree.Node, error) {
	switch {
	case len(steps) == 0:
		return change(node)
	case steps[0].isIndex:
		return editItem(node, steps[0], steps[1:], change)
	default:
		return editField(node, steps[0].key, steps[1:], change)
	}
}

func editField(object *jsontree.Node, key string, rest []step, change editor) (*jsontree.Node, error) {
	if !object.IsNull() && object.Kind() != jsontree.Object {
		return nil, ErrShape
	}
	value, err := editAt(object.Get(key), rest, change)
	if err != nil {
		return nil, err
	}
	return object.With(jsontree.Member{Key: key, Value: value}), nil
}

func editItem(list *jsontree.Node, at step, rest []step, change editor) (*jsontree.Node, error) {
	if !list.IsNull() && list.Kind() != jsontree.Array {
		return nil, ErrShape
	}
	if at.index < 0 || at.index >= len(list.Items()) {
		return nil, ErrIndex
	}
	item, err := editAt(list.Items()[at.index], rest, change)
	if err != nil {
		return nil, err
	}
	edit := jsontree.Edit{Op: jsontree.Replace, Path: jsontree.Pointer{at.key}, Value: item}
	if item == nil {
		edit.Op = jsontree.Remove
	}
	return jsontree.Apply(list, edit)
}

func insert(list *jsontree.Node, index int, value any) (*jsontree.Node, error) {
	if !list.IsNull() && list.Kind() != jsontree.Array {
		return nil, ErrShape
	}
	if index < 0 || index > len(list.Items()) {
		return nil, ErrIndex
	}
	item, err := jsontree.FromValue(value)
	if err != nil {
		return nil, err
	}
	return list.WithItems(slices.Insert(list.Items(), index, item)), nil
}
