package record

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// A template in a list must be compared with its stored self, wherever the list has that. Items that have
// names, be they declared or inferred, are paired by those. This file pairs the others by what is in them.

// paired returns another form of the object, such as the stored one or a manifest, with each item that no
// name tells apart at the index which it has in the request's object. From then on their places pair them.
func (h *History) paired(other *jsontree.Node) *jsontree.Node {
	if !h.Kind.HasPodsInLists() {
		return other
	}
	return h.arrange(h.Kind.PodPaths, h.rest().t, h.Object, other)
}

// arrange is paired for a value from which some paths lead on to templates.
func (h *History) arrange(paths []fieldpath.Path, t *kubeschema.Type, sent, other *jsontree.Node) *jsontree.Node {
	if !slices.ContainsFunc(paths, fieldpath.Path.HasItems) || sent.Kind() != other.Kind() {
		return other
	}
	if sent.Kind() == jsontree.Array {
		return h.arrangeItems(pathsBelow(paths, ""), t, sent, other)
	}
	var changes []jsontree.Member
	for _, m := range other.Members() {
		value := h.arrange(pathsBelow(paths, m.Key), t.Child(m.Key), sent.Get(m.Key), m.Value)
		changes = append(changes, jsontree.Member{Key: m.Key, Value: value})
	}
	return other.With(changes...)
}

// pathsBelow returns the rest of each path that starts with a key or, for "", with [*].
func pathsBelow(paths []fieldpath.Path, key string) []fieldpath.Path {
	var below []fieldpath.Path
	for _, path := range paths {
		if len(path) > 0 && path[0].Key == key {
			below = append(below, path[1:])
		}
	}
	return below
}

// arrangeItems takes the paths that lead from an item to its templates.
func (h *History) arrangeItems(paths []fieldpath.Path, t *kubeschema.Type, sent, other *jsontree.Node) *jsontree.Node {
	if len(paths) > 0 && (!hasDistinctNames(t, sent) || !hasDistinctNames(t, other)) {
		indexes := pairByContents(h.contentsOf(paths, t, sent), h.contentsOf(paths, t, other))
		other = inOrderOf(t, sent, other, indexes)
	}
	items := slices.Clone(other.Items())
	for i, index := range t.PairItems(sent, other) {
		if index != jsontree.Unpaired {
			items[index] = h.arrange(paths, t.Item(), sent.Items()[i], items[index])
		}
	}
	return other.WithItems(items)
}

func hasDistinctNames(t *kubeschema.Type, list *jsontree.Node) bool {
	names := sets.New[string]()
	for _, item := range list.Items() {
		if t.HasNoName(item) {
			return false
		}
		names.Insert(t.IdentityOf(item))
	}
	return len(names) == len(list.Items())
}

// inOrderOf puts the items of other at the places of their partners, and those that have none at the
// end. The partner of a new item has its name and nothing else, so that the items after it stay in step.
func inOrderOf(t *kubeschema.Type, sent, other *jsontree.Node, indexes []int) *jsontree.Node {
	var items []*jsontree.Node
	left := slices.Clone(other.Items())
	for i, index := range indexes {
		if index != jsontree.Unpaired {
			items, left[index] = append(items, left[index]), nil
			continue
		}
		blank := jsontree.NewObject()
		for _, test := range t.ItemSegment(sent.Items()[i]).Tests {
			blank = blank.Put(test.Field, jsontree.NewString(test.Value))
		}
		items = append(items, blank)
	}
	return other.WithItems(append(items, withoutNils(left)...))
}
