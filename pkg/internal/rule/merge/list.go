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
	list := listEdit{current: current, existing: m.Lists.positions(identity, current), addedAt: map[string]int{}}
	for _, item := range f.Items {
		item, keys, err := m.identify(item, identity)
		if err != nil {
			return nil, At(err, fieldpath.Segment{})
		}
		if item == nil {
			continue
		}
		id := identity.Of(keys)
		if list.existing[id] != nil {
			err = m.intoExisting(&list, id, item)
		} else {
			err = m.intoAdded(&list, id, item, identity)
		}
		if err != nil {
			return nil, At(err, ItemSegment(f.Type, keys))
		}
	}
	return list.result(m.Prepend), nil
}

// listEdit is a list while a fragment's items are merged into it.
type listEdit struct {
	current  *jsontree.Node
	existing itemPositions
	// edited is a copy of current's items, which is made only once one of them changes.
	edited []*jsontree.Node
	// added has the new items, and addedAt their places in it by their identity.
	added   []*jsontree.Node
	addedAt map[string]int
}

func (m *Merger) intoExisting(list *listEdit, id string, item *Fragment) error {
	if !m.Overwrite {
		return nil
	}
	for _, i := range list.existing[id] {
		old := list.items()[i]
		merged, err := m.Merge(item, old)
		if err != nil {
			return err
		}
		if merged == old {
			continue
		}
		if list.edited == nil {
			list.edited = slices.Clone(list.current.Items())
		}
		list.edited[i] = merged
	}
	return nil
}

func (m *Merger) intoAdded(list *listEdit, id string, item *Fragment, identity *kubeschema.Identity) error {
	i, isAdded := list.addedAt[id]
	// A fragment may give one new item in several parts, as an Ingress may give the rules of one host.
	if isAdded && !m.Overwrite && !identity.MayRepeat {
		return nil
	}
	if !isAdded {
		i = len(list.added)
		list.addedAt[id] = i
		list.added = append(list.added, nil)
	}
	merged, err := m.Merge(item, list.added[i])
	list.added[i] = merged
	return err
}

// items returns the existing items as they are now.
func (l *listEdit) items() []*jsontree.Node {
	if l.edited != nil {
		return l.edited
	}
	return l.current.Items()
}

// result returns the edited list, with the new items first or last.
func (l *listEdit) result(prepend bool) *jsontree.Node {
	// A new item stays nil if there turned out to be nothing to write in it.
	added := slices.DeleteFunc(l.added, (*jsontree.Node).IsNull)
	switch {
	case prepend && len(added) > 0:
		return l.current.WithItems(slices.Concat(added, l.items()))
	case l.edited != nil:
		return l.current.WithItems(append(l.edited, added...))
	default:
		return l.current.Append(added...)
	}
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
