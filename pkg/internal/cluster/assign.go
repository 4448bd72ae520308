package cluster

import (
	"cmp"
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
	return Assignment{path, value}, nil
}

// apply returns node, which has type t, with the assignment made below it.
func (a Assignment) apply(node *jsontree.Node, t *kubeschema.Type) (*jsontree.Node, error) {
	at := slices.IndexFunc(a.Path, fieldpath.Segment.Items)
	if at < 0 {
		keys, _ := a.Path.Keys()
		return set(node, t, keys, read(a.Value, t.Child(keys...), node.Get(keys...)))
	}
	keys, _ := a.Path[:at].Keys()
	list, below := t.Child(keys...), Assignment{a.Path[at+1:], a.Value}
	found := false
	changed, err := merge.Visit(node, t, a.Path[:at+1], func(item *jsontree.Node) (*jsontree.Node, error) {
		found = true
		return below.apply(item, list.Item())
	})
	if found || err != nil {
		return changed, err
	}
	if !canAdd(keys, list, a.Path[at]) {
		// Setting an empty list changes nothing that is kept, and finds a misspelt key.
		_, err := set(nil, t, keys, jsontree.NewArray())
		return nil, cmp.Or(err, merge.At(errors.New("no item matches"), a.Path[:at+1]...))
	}
	var item *jsontree.Node
	for _, test := range a.Path[at].Tests {
		item = item.Put(test.Field, read(test.Value, list.Item().Child(test.Field...), nil))
	}
	if item, err = below.apply(item, list.Item()); err != nil {
		return nil, merge.At(err, a.Path[:at+1]...)
	}
	return set(node, t, keys, jsontree.NewArray(item))
}

// canAdd reports whether a segment that selects nothing describes an item to
// add. A container's name is far more often misspelt than new.
func canAdd(keys []string, list *kubeschema.Type, segment fieldpath.Segment) bool {
	containers := slices.Contains(keys, kubeschema.AppContainers) || slices.Contains(keys, kubeschema.InitContainers)
	return list.Identity != nil && len(segment.Tests) > 0 && !containers
}

// read takes text as it is where a string is wanted, or one stands and no
// schema says otherwise. Anywhere else it is JSON, if it can be.
func read(text string, t *kubeschema.Type, current *jsontree.Node) *jsontree.Node {
	wantsText := t.Shape == kubeschema.String || t.Shape == kubeschema.Quantity || t.Shape == kubeschema.Any && current.Kind() == jsontree.String
	if value, err := jsontree.Parse([]byte(text)); err == nil && !wantsText {
		return value
	}
	return jsontree.NewString(text)
}

// set merges value into node at keys.
func set(node *jsontree.Node, t *kubeschema.Type, keys []string, value *jsontree.Node) (*jsontree.Node, error) {
	if value.IsNull() {
		return nil, merge.At(errors.New("null is not a value; to delete a field, give --patch a remove operation"), fieldpath.Of(keys...)...)
	}
	var none *jsontree.Node
	piece := none.Put(keys, value)
	var err error
	fragment := merge.Builder{Report: func(at jsontree.Pointer, problem error) {
		err = cmp.Or(err, merge.At(problem, merge.PathOf(t, piece, at)...))
	}}.Build(piece, t, nil)
	if err != nil {
		return nil, err
	}
	return (&merge.Merger{Overwrite: true}).Merge(fragment, node)
}
