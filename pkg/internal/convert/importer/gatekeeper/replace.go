package gatekeeper

import (
	"maps"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// Gatekeeper puts an assigned map or list in the place of the whole value, and a rule's set merges
// into it. So the steps in this file first take out whatever a merge would leave behind.

// isClosed reports whether a type is a struct all of whose fields are known.
func isClosed(t *kubeschema.Type) bool {
	return t.Shape == kubeschema.Struct && t.Unknown == kubeschema.Refuse && !t.Guess
}

// overwritesAll reports whether a set of a value leaves nothing of the value that was there.
// A list of unknown type may have an identity in a CRD that the cluster has.
func overwritesAll(t *kubeschema.Type, value *jsontree.Node) bool {
	switch value.Kind() {
	case jsontree.Array:
		return t.Shape == kubeschema.List && t.Identity == nil && !hasUnkeyedObjects(t, value)
	case jsontree.Object:
		return isClosed(t) && len(leftovers(t, value)) == 0
	default:
		return true
	}
}

// leftovers returns the fields of a struct that a set of a value would keep, in whole or in part.
func leftovers(t *kubeschema.Type, value *jsontree.Node) []fieldpath.Path {
	var paths []fieldpath.Path
	for _, key := range slices.Sorted(maps.Keys(t.Fields)) {
		given := value.Get(key)
		if given == nil && !isExcluded(t, key, value) || given != nil && !overwritesAll(t.Child(key), given) {
			paths = append(paths, fieldpath.Of(key))
		}
	}
	return paths
}

// isExcluded reports whether a set of a value removes a field of a struct, because the two cannot be in one object.
func isExcluded(t *kubeschema.Type, key string, value *jsontree.Node) bool {
	needs, isVariant := t.Variants[key]
	if chosen := value.Get(kubeschema.Discriminator); isVariant && chosen != nil {
		return chosen.Text() != needs
	}
	return slices.ContainsFunc(t.Rivals(key), func(rival string) bool { return value.Get(rival) != nil })
}

// writeAnew returns the step that writes a value where it was just removed. It is a set, which fails where
// the result would not be valid, unless lint would take that for a mistake.
func writeAnew(at place, value *jsontree.Node) draft.Step {
	if hasUnkeyedObjects(at.t, value) {
		return at.write(rule.ActionDefault, celsyntax.Literal(value))
	}
	return at.write(rule.ActionSet, celsyntax.Literal(value))
}

// replace puts a map or a list in the place of a field's value.
func (w *walk) replace(at place, value *jsontree.Node) {
	w.noteSecondCall(at)
	switch {
	case isEmptyKeyedList(at.t, value):
		w.add(at.remove(nil))
	case len(at.each) == 0:
		// The rule's own condition is judged before the first step removes what it asks for.
		w.rule.When = slices.Concat(w.rule.When, at.when)
		at.when = nil
		w.add(at.remove(nil), writeAnew(at, value))
	case at.mustExist:
		w.replaceExisting(at, value)
	default:
		w.add(at.remove(nil), writeAnew(at, value))
	}
}

// replaceExisting is replace in those items that have the field. The second step must still be able to tell which they are.
func (w *walk) replaceExisting(at place, value *jsontree.Node) {
	switch {
	case value.Kind() == jsontree.Array && hasUnkeyedObjects(at.t, value):
		// A default would not write over the empty list, and lint does not warn of a list that is computed.
		w.add(at.remove(fieldpath.Path{{}}), at.write(rule.ActionSet, celsyntax.Call("dyn", computed(celsyntax.Literal(value)))))
	case value.Kind() == jsontree.Array:
		w.add(at.remove(fieldpath.Path{{}}), writeAnew(at, value))
	case isClosed(at.t):
		w.replaceFields(at, value, "")
	default:
		w.replaceInRemembered(at, value)
	}
}

// replaceFields turns a struct into a value where it stands. It never removes the field that is named to be kept.
func (w *walk) replaceFields(at place, value *jsontree.Node, kept string) {
	written := writeAnew(at, value)
	overwritten := value
	if written.Action == rule.ActionDefault {
		overwritten = jsontree.NewObject()
	}
	paths := slices.DeleteFunc(leftovers(at.t, overwritten), func(path fieldpath.Path) bool { return path[0].Key == kept })
	if len(at.keys) == 0 {
		w.clearItem(at, paths)
	} else if len(paths) > 0 {
		w.add(at.remove(paths...))
	}
	if len(value.Members()) > 0 {
		w.add(written)
	}
}

// replaceInRemembered is for a map, whose keys a step cannot list. A variable remembers the items that have one.
func (w *walk) replaceInRemembered(at place, value *jsontree.Node) {
	list := w.placeAt(len(at.each)-1, 0)
	key := at.each.last().key
	if len(list.each) > 0 || !isIdentity(list.t, key) || !isRequired(list.t, key) {
		w.spec.Get("parameters", "pathTests").Refuse("a rule cannot replace this map in just those items that have it",
			"assign each key of the map in a mutator of its own, or remove the MustExist")
		return
	}
	item := celsyntax.Ident(itemName)
	hasMap := celsyntax.Substitute(at.when[0], celenv.Self, item)
	w.rule.Variables = []draft.Variable{{
		Name:       "chosen",
		Expression: celsyntax.Fill("_1.map(_2, _3, _4)", list.items(), item, hasMap, celsyntax.Select(item, key)),
	}}
	at.when = []celsyntax.Expr{celsyntax.Fill("_1 in variables.chosen", celsyntax.Select(celsyntax.Ident(celenv.Self), key))}
	w.add(at.remove(nil), writeAnew(at, value))
}

// replaceItem puts the value in the place of the item that the location ends in, where there is one. The item keeps its place in the list.
func (a assignment) replaceItem(w *walk) {
	length, chosen := len(w.location), w.location.last()
	list, at := w.placeAt(length-1, 0), w.placeAt(length, 0)
	value := withoutAbsent(at.t, a.value.Value)
	if !isClosed(at.t) {
		w.rebuildList(list, value)
		return
	}
	switch {
	case isIdentity(list.t, chosen.key):
	case len(list.each) == 0:
		// Several items may have the key, and Gatekeeper replaces only the first.
		list.sure = len(list.keys)
		at.when = []celsyntax.Expr{celsyntax.Fill("self == _1.filter(_2, _3)[0]", list.items(), celsyntax.Ident(itemName), chosen.test(at.t))}
	default:
		w.note("If several items have this " + chosen.key + ", Gatekeeper replaces only the first. This rule replaces each, or else fails.")
	}
	w.replaceFields(at, value, chosen.key)
}

// rebuildList is replaceItem for an item whose fields are not known. A variable has the whole list as it is to be.
func (w *walk) rebuildList(list place, value *jsontree.Node) {
	if len(list.each) > 0 {
		w.spec.Get("location").Refuse("a rule cannot replace an item of a list within a list unless the item's fields are known",
			"pass the kind's CRD with --crd, or assign each field of the item in a mutator of its own")
		return
	}
	list.when = []celsyntax.Expr{list.has(len(list.keys))}
	list.sure = len(list.keys)
	w.rule.Variables = []draft.Variable{{
		Name: "items",
		Expression: celsyntax.Fill("_1.transformList(i, old, i == _1.map(_2, _3).indexOf(true) ? dyn(_4) : dyn(old))",
			list.items(), celsyntax.Ident(itemName), w.location.last().test(list.t.Item()), computed(celsyntax.Literal(value))),
	}}
	w.add(list.remove(fieldpath.Path{{}}), list.write(rule.ActionSet, celsyntax.Fill("variables.items")))
}
