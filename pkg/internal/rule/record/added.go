package record

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// without returns what is left of current once the value that a rule added there is taken
// out, or nil. The parts that somebody has added or changed since are left, and so are
// those that the user's manifests have. Those are given as they are at this place.
func (u undoer) without(t *kubeschema.Type, added, current *jsontree.Node, inManifests manifests) *jsontree.Node {
	if current.IsScalar() {
		inManifests = inManifests.agreeingWith(t, current)
	}
	switch {
	case current.IsNull() || inManifests.ownWhole(t):
		return current
	case len(inManifests) == 0 && t.Same(added, current):
		return nil
	case added.Kind() != current.Kind():
		return current
	case current.Kind() == jsontree.Object:
		return u.withoutFields(t, added, current, inManifests)
	case current.Kind() == jsontree.Array && t.Identity != nil:
		return u.withoutItems(t, added, current, inManifests)
	default:
		return current
	}
}

func (u undoer) withoutFields(t *kubeschema.Type, added, current *jsontree.Node, inManifests manifests) *jsontree.Node {
	var changes []jsontree.Member
	for _, m := range added.Members() {
		field := inManifests.below(u.finder, t, fieldpath.Segment{Key: m.Key})
		changes = append(changes, jsontree.Member{Key: m.Key, Value: u.without(t.Child(m.Key), m.Value, current.Get(m.Key), field)})
	}
	rest := current.With(changes...)
	hasOnlyServerDefaults := t.Same(jsontree.NewObject(), rest)
	if hasOnlyServerDefaults && len(inManifests) == 0 {
		return nil
	}
	return withServerDefaults(t, current, rest)
}

// withServerDefaults gives each field that has been taken out of a struct the value that the API server
// would have filled in for the user. A default rule would otherwise find it absent, as it never does on create.
func withServerDefaults(t *kubeschema.Type, current, rest *jsontree.Node) *jsontree.Node {
	var changes []jsontree.Member
	for _, m := range current.Members() {
		if field := t.Fields[m.Key]; field != nil && rest.Get(m.Key) == nil && field.Default.IsScalar() && !field.Conditional {
			changes = append(changes, jsontree.Member{Key: m.Key, Value: field.Default})
		}
	}
	return rest.With(changes...)
}

func (u undoer) withoutItems(t *kubeschema.Type, added, current *jsontree.Node, inManifests manifests) *jsontree.Node {
	u.visits += len(current.Items())
	addedItems := t.Identity.KeyItems(added)
	items := slices.Clone(current.Items())
	for i, id := range t.Identity.KeyItems(current).IDs {
		if addedItems.Has(id) {
			inItem := inManifests.below(u.finder, t, merge.ItemSegment(t, items[i]))
			items[i] = u.withoutItem(t.Item(), addedItems.Get(id), items[i], inItem)
		}
	}
	items = withoutNils(items)
	if len(items) == 0 {
		return nil
	}
	return current.WithItems(items)
}

// withoutItem is without for a list item. A part of an item is seldom valid alone, and a default
// would not complete it. So one that somebody has changed is theirs as a whole, unless their
// manifest shows what they want of it.
func (u undoer) withoutItem(t *kubeschema.Type, added, current *jsontree.Node, inManifests manifests) *jsontree.Node {
	if t.Same(added, current) {
		inManifests = inManifests.agreeingWith(t, current)
	}
	switch {
	case len(inManifests) > 0:
		return u.without(t, added, current, inManifests)
	case t.Same(added, current):
		return nil
	case t.IsContainer() && added.Get("image") != nil && contains(t, current, added):
		// The container is still ours, and what others have added to it is set aside. See Additions.
		return u.without(t, added, current, nil).With(jsontree.Member{Key: "name", Value: current.Get("name")})
	default:
		return withoutRivals(t, added, current)
	}
}

// contains reports whether a value has all that part has, and perhaps more.
func contains(t *kubeschema.Type, value, part *jsontree.Node) bool {
	switch {
	case part == ownedWhole:
		return true
	case value.Kind() == jsontree.Object && part.Kind() == jsontree.Object:
		lacksField := func(m jsontree.Member) bool {
			return !t.Drops(m.Key, m.Value) && !contains(t.Child(m.Key), value.Get(m.Key), m.Value)
		}
		return !slices.ContainsFunc(part.Members(), lacksField)
	case value.Kind() == jsontree.Array && part.Kind() == jsontree.Array && t.Identity != nil:
		items, wanted := t.Identity.KeyItems(value), t.Identity.KeyItems(part)
		lacksItem := func(id kubeschema.ItemID) bool { return !contains(t.Item(), items.Get(id), wanted.Get(id)) }
		return !slices.ContainsFunc(wanted.IDs, lacksItem)
	default:
		return t.Same(part, value)
	}
}

// withoutRivals takes out of a value those of our fields that the user's exclude. A
// patch that gives our variable a valueFrom leaves our value beside it.
func withoutRivals(t *kubeschema.Type, added, current *jsontree.Node) *jsontree.Node {
	switch {
	case current.Kind() == jsontree.Object:
		isUsers := func(key string) bool { return added.Get(key) == nil && !t.Drops(key, current.Get(key)) }
		var changes []jsontree.Member
		for _, m := range added.Members() {
			value := withoutRivals(t.Child(m.Key), m.Value, current.Get(m.Key))
			if slices.ContainsFunc(t.Rivals(m.Key), isUsers) && t.Child(m.Key).Same(m.Value, value) {
				value = nil
			}
			changes = append(changes, jsontree.Member{Key: m.Key, Value: value})
		}
		return current.With(changes...)
	case current.Kind() == jsontree.Array && t.Identity != nil:
		addedItems := t.Identity.KeyItems(added)
		items := slices.Clone(current.Items())
		for i, id := range t.Identity.KeyItems(current).IDs {
			items[i] = withoutRivals(t.Item(), addedItems.Get(id), items[i])
		}
		return current.WithItems(items)
	default:
		return current
	}
}
