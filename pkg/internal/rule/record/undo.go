package record

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// undoer takes edits out of an object or a pod template, as far as they are still ours.
type undoer struct {
	*finder
	t *kubeschema.Type
	// manifests show what the user has put into their own files, or taken out of them.
	manifests manifests
	// updaters may want a removed value that no manifest has.
	updaters manifests
	// onlyRivals is for edits that are to stay. They still give way to a field of the user's that excludes theirs.
	onlyRivals bool
	// earlier has the edits that came before the one which is being undone.
	earlier []Edit
}

// undo returns root without the edits, and those of them that it found there, in their order.
func (u undoer) undo(root *jsontree.Node, edits []Edit) (own *jsontree.Node, undone []Edit) {
	for i, edit := range slices.Backward(edits) {
		if u.isSpent() {
			break
		}
		u.earlier = edits[:i]
		if without := u.undoBelow(u.t, root, edit, 0); without != root {
			root = without
			undone = append(undone, edit)
		}
	}
	slices.Reverse(undone)
	return root, undone
}

// undoBelow returns parent, to which the first depth segments of an edit's path lead, without that edit.
func (u undoer) undoBelow(t *kubeschema.Type, parent *jsontree.Node, edit Edit, depth int) *jsontree.Node {
	segment := edit.Path[depth]
	if !canHold(t, parent, edit.Path[:depth+1]) {
		return parent
	}
	u.visits += len(parent.Members())
	isLast := depth == len(edit.Path)-1
	switch {
	case isLast && segment.Items():
		return u.undoItem(t, parent, edit)
	case isLast:
		return u.undoField(t, parent, edit)
	case !segment.Items():
		child := u.undoBelow(t.Child(segment.Key), parent.Get(segment.Key), edit, depth+1)
		return parent.With(jsontree.Member{Key: segment.Key, Value: child})
	}
	i := u.index(t, parent, segment)
	if i < 0 {
		return parent
	}
	return u.withEditedItem(parent, i, u.undoBelow(t.Item(), parent.Items()[i], edit, depth+1))
}

// canHold reports whether the last segment of a path can lead anywhere from parent. An absent parent
// will do if a removal may have emptied it, since the API server does not store an empty list or map.
func canHold(t *kubeschema.Type, parent *jsontree.Node, path fieldpath.Path) bool {
	segment := path[len(path)-1]
	switch {
	case segment.Items():
		return parent.Kind() == jsontree.Array || parent.IsNull() && t.Shape == kubeschema.List
	case parent.IsNull():
		return t.Shape == kubeschema.Map || len(path) == 2 && path[0].Key == "metadata"
	default:
		return parent.Kind() == jsontree.Object
	}
}

func (u undoer) undoField(t *kubeschema.Type, parent *jsontree.Node, edit Edit) *jsontree.Node {
	key := edit.Path[len(edit.Path)-1].Key
	value := parent.Get(key)
	switch {
	case u.onlyRivals:
		return withoutRivals(t, jsontree.NewObject(jsontree.Member{Key: key, Value: edit.Value}), parent)
	case edit.Was == nil:
		value = u.without(t.Child(key), edit.Value, value, u.manifests.below(u.finder, u.t, edit.Path...))
		if field := t.Fields[key]; field != nil && field.Defaulted && u.isInAddedValue(edit) {
			return withServerDefaults(t, parent, withField(t, parent, key, value))
		}
	case edit.removes() && value != nil && u.manifestsHave(t.Child(key), edit.Path, value):
		// It may look like the default that the API server fills in after a removal, but it is the user's.
	case t.SameField(key, edit.Value, value) && u.isStillWanted(t.Child(key), edit):
		value = edit.Was
		if key == "type" {
			parent = u.withoutFilledZeros(t, parent, edit.Path[:len(edit.Path)-1])
		}
	case !t.SameField(key, edit.Value, value):
		value = u.unmixed(t.Child(key), edit, value)
	}
	return withField(t, parent, key, value)
}

func (u undoer) manifestsHave(t *kubeschema.Type, path fieldpath.Path, value *jsontree.Node) bool {
	isValue := func(inManifest *jsontree.Node) bool { return inManifest != ownedWhole && t.Same(inManifest, value) }
	return slices.ContainsFunc(u.manifests.below(u.finder, u.t, path...), isValue)
}

// isInAddedValue reports whether an edit is inside what an earlier one added, where the API server had filled in nothing.
func (u undoer) isInAddedValue(edit Edit) bool {
	u.visits += len(u.earlier)
	return slices.ContainsFunc(u.earlier, func(other Edit) bool {
		return other.Was == nil && len(other.Path) < len(edit.Path) && edit.Path[:len(other.Path)].ID() == other.Path.ID()
	})
}

// withField returns parent with another value for a key. The API server has copied the
// value that was there to the field's alias, and would copy it back from there.
func withField(t *kubeschema.Type, parent *jsontree.Node, key string, value *jsontree.Node) *jsontree.Node {
	edited := parent.With(jsontree.Member{Key: key, Value: value})
	if alias := t.AliasOf(key); alias != "" && edited != parent && jsontree.Equal(parent.Get(alias), parent.Get(key)) {
		return edited.With(jsontree.Member{Key: alias, Value: value})
	}
	return edited
}

func (u undoer) undoItem(t *kubeschema.Type, list *jsontree.Node, edit Edit) *jsontree.Node {
	i := u.index(t, list, edit.Path[len(edit.Path)-1])
	switch {
	case edit.removes():
		if i >= 0 || !u.isStillWanted(t.Item(), edit) {
			return list
		}
		return u.putBack(t, list, edit, len(list.Items()))
	case i < 0:
		return list
	case u.onlyRivals:
		return withItem(list, i, withoutRivals(t.Item(), edit.Value, list.Items()[i]))
	case edit.Was == nil:
		rest := u.withoutItem(t.Item(), edit.Value, list.Items()[i], u.manifests.below(u.finder, u.t, edit.Path...))
		if rest == nil {
			return u.withoutItemAt(list, i)
		}
		return withItem(list, i, rest)
	case !t.Item().Same(edit.Value, list.Items()[i]):
		return withItem(list, i, u.unmixed(t.Item(), edit, list.Items()[i]))
	case !u.isStillWanted(t.Item(), edit):
		return list
	case t.Identity == nil:
		return withItem(list, i, edit.Was) // The CRD that gave the list its identity is not known any more.
	}
	// If the rule gave the item another identity, kubectl apply has added the user's beside it.
	others := withItem(list, i, nil)
	wasRenamed := t.Identity.Of(edit.Was) != t.Identity.Of(edit.Value)
	if wasRenamed && t.Identity.KeyItems(others).Has(kubeschema.ItemID{Identity: t.Identity.Of(edit.Was)}) {
		return others
	}
	return u.putBack(t, others, edit, i)
}

// unmixed is for a struct that rules wrote in the place of the user's, and that has changed since.
// An apply merges the user's fields into ours, so ours are taken out as if they had been added.
func (u undoer) unmixed(t *kubeschema.Type, edit Edit, current *jsontree.Node) *jsontree.Node {
	if edit.Value.Kind() != jsontree.Object || current.Kind() != jsontree.Object {
		return current
	}
	applied := u.manifests.below(u.finder, u.t, edit.Path...).agreeingWith(t, current)
	if len(applied) == 0 {
		return withoutRivals(t, edit.Value, current)
	}
	return u.without(t, edit.Value, current, applied)
}

// withoutFilledZeros is for a strategy whose type a rule overwrote. If an apply sends a rollingUpdate
// beside our type Recreate, the API server fills that in with zeros, and not with its defaults.
func (u undoer) withoutFilledZeros(t *kubeschema.Type, strategy *jsontree.Node, path fieldpath.Path) *jsontree.Node {
	const key = "rollingUpdate"
	applied := u.manifests.below(u.finder, u.t, path.Join(fieldpath.Segment{Key: key})...)
	for _, m := range strategy.Get(key).Members() {
		field := t.Child(key).Fields[m.Key]
		if field != nil && field.Default.IsScalar() && kubeschema.IsZero(m.Value) && applied.lack(u.finder, t.Child(key), fieldpath.Of(m.Key)) {
			strategy = strategy.Put([]string{key, m.Key}, field.Default)
		}
	}
	return strategy
}

// isStillWanted reports whether the value that an edit replaced is still the user's. It is not if
// they have taken it out of their manifest since, or have put the rule's value in its place.
func (u undoer) isStillWanted(t *kubeschema.Type, edit Edit) bool {
	if edit.removes() {
		return !u.manifests.lack(u.finder, u.t, edit.Path) || u.updaters.below(u.finder, u.t, edit.Path...) != nil
	}
	hasOurValue := func(value *jsontree.Node) bool {
		return value != ownedWhole && t.Same(value, edit.Value) && !t.Same(value, edit.Was)
	}
	return !slices.ContainsFunc(u.manifests.below(u.finder, u.t, edit.Path...), hasOurValue)
}

// putBack inserts the item that an edit replaced: where it was or, if the one before it has gone, at the given index.
func (u undoer) putBack(t *kubeschema.Type, list *jsontree.Node, edit Edit, otherwise int) *jsontree.Node {
	at := 0
	if edit.After != nil {
		at = u.index(t, list, *edit.After) + 1
		if at == 0 {
			at = otherwise
		}
	}
	return list.WithItems(slices.Insert(slices.Clone(list.Items()), at, edit.Was))
}

// withItem returns a list with another item at an index, or without that item if it is nil.
func withItem(list *jsontree.Node, index int, item *jsontree.Node) *jsontree.Node {
	if item == list.Items()[index] {
		return list
	}
	items := slices.Clone(list.Items())
	items[index] = item
	return list.WithItems(withoutNils(items))
}

func withoutNils(items []*jsontree.Node) []*jsontree.Node {
	return slices.DeleteFunc(items, func(item *jsontree.Node) bool { return item == nil })
}
