package merge

import (
	"fmt"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// keyedList merges a list whose items have an identity.
func (m *Merger) keyedList(f *Fragment, current *jsontree.Node) (*jsontree.Node, error) {
	identity, items := f.Type.Identity, slices.Clone(current.Items())
	existing := len(items)
	positions := make(map[string][]int, existing)
	for i, item := range items {
		id := identity.Of(item)
		positions[id] = append(positions[id], i)
	}
	for _, item := range f.Items {
		item, keys, err := m.identify(item, identity)
		if err != nil {
			return nil, At(err, fieldpath.Segment{})
		}
		if item == nil {
			continue
		}
		id := identity.Of(keys)
		isNew := positions[id] == nil
		if isNew {
			positions[id], items = []int{len(items)}, append(items, nil)
		}
		isFurtherPart := identity.MayRepeat && positions[id][0] >= existing
		if !m.Overwrite && !isNew && !isFurtherPart {
			continue
		}
		for _, i := range positions[id] {
			if items[i], err = m.Merge(item, items[i]); err != nil {
				return nil, At(err, ItemSegment(f.Type, keys))
			}
		}
	}
	added := slices.DeleteFunc(items[existing:], (*jsontree.Node).IsNull)
	if m.Prepend {
		return current.WithItems(slices.Concat(added, items[:existing])), nil
	}
	return current.WithItems(items[:existing+len(added)]), nil
}

// identify evaluates just enough of an item to tell its identity, which it
// returns as a value holding the keys. A nil item is one to leave out.
func (m *Merger) identify(item *Fragment, identity *kubeschema.Identity) (*Fragment, *jsontree.Node, error) {
	var err error
	if item.Expr != nil {
		if item, err = m.compute(item); item == nil {
			return nil, nil, err
		}
		if key := missingKey(identity, item.Literal); key != "" {
			return nil, nil, fmt.Errorf("the computed item has no %s", key)
		}
	}
	if item.Literal != nil {
		return item, item.Literal, nil
	}
	if len(identity.Keys) == 0 {
		whole, err := m.Merge(item, nil)
		return item, whole, err
	}
	var keys *jsontree.Node
	for _, key := range identity.Keys {
		field := item.Get(key.Path[0])
		if field == nil {
			continue
		}
		value, err := m.Merge(field, nil)
		if err != nil {
			return nil, nil, At(err, fieldpath.Segment{Key: key.Path[0]})
		}
		if value.Get(key.Path[1:]...) == nil && field.Literal == nil && (!key.Optional || key.Subject) {
			return nil, nil, nil
		}
		keys = keys.Put(key.Path[:1], value)
	}
	return item, keys, nil
}
