package merge

import (
	"fmt"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// keyedList merges a list whose items have an identity. An item of the fragment is
// added if the list lacks it. If the list has it, only a set merges into it.
func (m *Merger) keyedList(f *Fragment, current *jsontree.Node) (*jsontree.Node, error) {
	identity := f.Type.Identity
	items := slices.Clone(current.Items())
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
			positions[id] = []int{len(items)}
			items = append(items, nil)
		}
		// A fragment may give one new item in several parts, as an Ingress may give the rules of one host.
		isFurtherPart := identity.MayRepeat && positions[id][0] >= existing
		if !m.Overwrite && !isNew && !isFurtherPart {
			continue
		}
		for _, i := range positions[id] {
			items[i], err = m.Merge(item, items[i])
			if err != nil {
				return nil, At(err, ItemSegment(f.Type, keys))
			}
		}
	}

	// A new item stays nil if there turned out to be nothing to write in it.
	added := slices.DeleteFunc(items[existing:], (*jsontree.Node).IsNull)
	if m.Prepend {
		return current.WithItems(slices.Concat(added, items[:existing])), nil
	}
	return current.WithItems(items[:existing+len(added)]), nil
}

// identify evaluates just enough of an item to tell its identity. It returns the item to
// merge, and a value that holds its keys. The item is nil if it is to be left out.
func (m *Merger) identify(item *Fragment, identity *kubeschema.Identity) (*Fragment, *jsontree.Node, error) {
	if item.Expr != nil {
		computed, err := m.compute(item)
		if computed == nil {
			return nil, nil, err
		}
		if key := missingKey(identity, computed.Literal); key != "" {
			return nil, nil, fmt.Errorf("the computed item has no %s", key)
		}
		return computed, computed.Literal, nil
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
		computedNothing := field.Literal == nil && value.Get(key.Path[1:]...) == nil
		if computedNothing && (!key.Optional || key.Subject) {
			return nil, nil, nil // Without this key it would be another item than the one meant.
		}
		keys = keys.Put(key.Path[:1], value)
	}
	return item, keys, nil
}
