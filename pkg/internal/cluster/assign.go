package cluster

import (
	"errors"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// Assignment gives a path a value, as a rule's set would. The value is text
// until the path's type says what to make of it, and is never evaluated.
type Assignment struct {
	Path  fieldpath.Path
	Value string
}

// ParseAssignment reads PATH=VALUE.
func ParseAssignment(text string) (Assignment, error) {
	path, rest, err := fieldpath.Cut(text)
	if err != nil {
		return Assignment{}, err
	}
	value, found := strings.CutPrefix(rest, "=")
	if !found {
		return Assignment{}, errors.New(`want PATH=VALUE; quote a key with other characters in it, as in 'metadata.labels["a.io/b"]=c'`)
	}
	return Assignment{Path: path, Value: value}, nil
}

// apply returns node, which has type t, with the assignment made below it. It follows
// the path as far as its first list, and calls itself on each item that the path selects there.
func (a Assignment) apply(node *jsontree.Node, t *kubeschema.Type) (*jsontree.Node, error) {
	if keys, plain := a.Path.Keys(); plain {
		value := parseValue(a.Value, t.Child(keys...), node.Get(keys...))
		return set(node, t, keys, value)
	}

	list := a.atFirstList(t)
	anySelected := false
	changed, err := merge.Visit(node, t, list.pathToItems, func(item *jsontree.Node) (*jsontree.Node, error) {
		anySelected = true
		return list.inItem.apply(item, list.listType.Item())
	})
	if err != nil {
		return nil, err
	}
	if anySelected {
		return changed, nil
	}

	if !list.canAddItem() {
		return nil, list.noMatch(t)
	}
	item, err := list.newItem()
	if err != nil {
		return nil, err
	}
	// The list has an identity, so merging adds this item and keeps the others.
	return set(node, t, list.keys, jsontree.NewArray(item))
}

// listAssignment is an assignment, cut at the first list on its path. The comments
// show the parts of spec.volumes[name=a].secret.secretName=b.
type listAssignment struct {
	keys        []string // spec.volumes
	listType    *kubeschema.Type
	selector    fieldpath.Segment // [name=a]
	pathToItems fieldpath.Path    // spec.volumes[name=a]
	inItem      Assignment        // secret.secretName=b
}

func (a Assignment) atFirstList(t *kubeschema.Type) listAssignment {
	at := slices.IndexFunc(a.Path, fieldpath.Segment.Items)
	keys, _ := a.Path[:at].Keys()
	return listAssignment{
		keys:        keys,
		listType:    t.Child(keys...),
		selector:    a.Path[at],
		pathToItems: a.Path[:at+1],
		inItem:      Assignment{Path: a.Path[at+1:], Value: a.Value},
	}
}

// canAddItem reports whether a selector that matches nothing describes an item to
// add. It never does for a container, whose name is far more often misspelt than new.
func (l listAssignment) canAddItem() bool {
	isContainers := slices.Contains(l.keys, kubeschema.AppContainers) || slices.Contains(l.keys, kubeschema.InitContainers)
	return l.listType.Identity != nil && len(l.selector.Tests) > 0 && !isContainers
}

// newItem returns an item that has the fields that the selector asks for, and the assignment made in it.
func (l listAssignment) newItem() (*jsontree.Node, error) {
	itemType := l.listType.Item()
	var item *jsontree.Node
	for _, test := range l.selector.Tests {
		item = item.Put(test.Field, parseValue(test.Value, itemType.Child(test.Field...), nil))
	}
	item, err := l.inItem.apply(item, itemType)
	if err != nil {
		return nil, merge.At(err, l.pathToItems...)
	}
	return item, nil
}

// noMatch says why the selector matched nothing below a node of type t. The cause may be
// a misspelt key on the way to the list, which setting an empty list there brings to light.
func (l listAssignment) noMatch(t *kubeschema.Type) error {
	if _, err := set(nil, t, l.keys, jsontree.NewArray()); err != nil {
		return err
	}
	return merge.At(errors.New("no item matches"), l.pathToItems...)
}

// parseValue takes text as it is where the schema wants a string, or where there is no
// schema and the current value is a string. Anywhere else it is JSON, if it can be.
func parseValue(text string, t *kubeschema.Type, current *jsontree.Node) *jsontree.Node {
	wantsString := t.Shape == kubeschema.String || t.Shape == kubeschema.Quantity
	replacesString := t.Shape == kubeschema.Any && current.Kind() == jsontree.String
	if wantsString || replacesString {
		return jsontree.NewString(text)
	}
	value, err := jsontree.Parse([]byte(text))
	if err != nil {
		return jsontree.NewString(text)
	}
	return value
}

// set merges value into node at keys.
func set(node *jsontree.Node, t *kubeschema.Type, keys []string, value *jsontree.Node) (*jsontree.Node, error) {
	if value.IsNull() {
		return nil, merge.At(errors.New("null is not a value; to delete a field, give --patch a remove operation"), fieldpath.Of(keys...)...)
	}
	var empty *jsontree.Node
	piece := empty.Put(keys, value)

	var problems []error
	builder := merge.Builder{Report: func(at jsontree.Pointer, problem error) {
		problems = append(problems, merge.At(problem, merge.PathOf(t, piece, at)...))
	}}
	fragment := builder.Build(piece, t, nil)
	if len(problems) > 0 {
		return nil, problems[0]
	}
	merger := merge.Merger{Overwrite: true}
	return merger.Merge(fragment, node)
}
