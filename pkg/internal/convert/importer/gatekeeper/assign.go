package gatekeeper

import (
	"fmt"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// assignment is the edit of Assign and of AssignMetadata. It has either a value or a text that is computed.
type assignment struct {
	source, value draft.Field
	text          celsyntax.Expr
}

func readAssignment(field draft.Field, l location, selections []selection) assignment {
	field.Only("value", "fromMetadata", "externalData")
	a := assignment{source: field, value: field.Get("value")}
	fromMetadata, externalData := field.Get("fromMetadata"), field.Get("externalData")
	switch {
	case externalData.IsSet():
		externalData.Refuse("a rule calls no provider", "leave it with Gatekeeper, or "+byHand+" with a lookup or images.resolve")
	case a.value.IsSet() == fromMetadata.IsSet():
		field.Malformed("want one of value and fromMetadata")
	case fromMetadata.IsSet():
		a.text = readFromMetadata(fromMetadata, selections)
	}
	if last := l.last(); last.isKeyed() && !jsontree.Equal(a.value.Value.Get(last.key), last.keyValue()) {
		field.Malformed(fmt.Sprintf("the location ends in an item, so want a value whose %s is %.40q", last.key, last.value))
	}
	return a
}

// readFromMetadata gives "" where the object has no such field, as Gatekeeper does for a Pod that has only a generateName.
func readFromMetadata(field draft.Field, selections []selection) celsyntax.Expr {
	field.Only("field")
	switch field.Get("field").Text() {
	case "name":
		return celsyntax.Fill("object.metadata.?name.orValue('')")
	case "namespace":
		// A request about a Namespace has that Namespace's name as its namespace, but Gatekeeper clears it.
		if slices.ContainsFunc(selections, func(s selection) bool { return !s.isNamespaced }) {
			return celsyntax.Fill("object.metadata.?namespace.orValue('')")
		}
		return celsyntax.Fill("request.namespace")
	default:
		field.Get("field").Malformed("want name or namespace")
		return nil
	}
}

func (a assignment) check(t *kubeschema.Type) {
	if a.text != nil && !t.Admits(jsontree.String) {
		a.source.Malformed("fromMetadata gives a string, and the location wants " + t.Shape.String())
	}
	checkFits(a.value, t)
}

func (a assignment) created(t *kubeschema.Type) celsyntax.Expr {
	if a.text != nil {
		return a.text
	}
	return celsyntax.Literal(withoutAbsent(t, a.value.Value))
}

func (a assignment) addSteps(w *walk, at place) {
	value := withoutAbsent(at.t, a.value.Value)
	if a.text != nil || overwritesAll(at.t, value) {
		w.add(at.write(rule.ActionSet, a.created(at.t)))
		return
	}
	w.replace(at, value)
}

// mergeInto adds steps in which one set both edits the item that exists and adds the one that does not.
// That can be done only if every item on the way is chosen by its identity. It reports whether it was.
func (a assignment) mergeInto(w *walk, list place, item celsyntax.Expr) bool {
	length := len(w.location)
	for i := len(list.each) + len(list.keys); i < length; i++ {
		if s := w.location[i]; s.isKeyed() && !isIdentity(w.typeAt(i), s.key) {
			return false
		}
	}
	at := w.placeAt(length, 0)
	value := withoutAbsent(at.t, a.value.Value)
	switch {
	case a.text != nil || overwritesAll(at.t, value):
	case hasUnkeyedObjects(at.t, value) || isEmptyKeyedList(at.t, value):
		return false
	case !w.location.last().isKeyed():
		w.noteSecondCall(at)
		w.add(at.remove(nil))
	case isClosed(at.t):
		w.clearItem(at, leftovers(at.t, value))
	default:
		return false
	}
	w.add(list.write(rule.ActionSet, celsyntax.List(item)))
	return true
}
