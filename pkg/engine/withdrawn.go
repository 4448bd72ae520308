package engine

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// withdrawn lists, each once, the earlier edits in the request's object that no rule has made again.
func (c *call) withdrawn(decided guarded) []Withdrawn {
	var held fieldpath.Index[Guard]
	for _, edit := range decided.held {
		held.Add(edit.path, edit.guard)
	}
	list := slices.Clone(c.heldEarlier)
	seen := sets.New(list...)
	for _, edit := range c.start.Undone {
		valueIn := func(object *jsontree.Node) *jsontree.Node { return c.history().Get(object, edit) }
		own, sent := valueIn(c.object), valueIn(c.bare())
		if jsontree.Equal(own, sent) || !jsontree.Equal(own, valueIn(decided.mutated)) {
			continue
		}
		entry := Withdrawn{Rule: edit.Rule, Path: edit.Path.String()}
		if guards := held.Overlapping(edit.Path); len(guards) > 0 {
			entry.HeldBy = guards[0]
		}
		if !seen.Has(entry) {
			seen.Insert(entry)
			list = append(list, entry)
		}
	}
	return list
}
