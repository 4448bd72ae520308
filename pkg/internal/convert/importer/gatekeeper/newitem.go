package gatekeeper

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// newItem returns the item that Gatekeeper makes for the keyed segment at an index, with all the rest of
// the location in it. If that could be in no valid object, it leaves a note and returns nil.
func (w *walk) newItem(index int) celsyntax.Expr {
	value := w.edit.created(w.typeAt(len(w.location)))
	if value == nil {
		w.noteNothingAdded(index, "whose image has no name")
		return nil
	}
	for i := len(w.location) - 1; ; i-- {
		s := w.location[i]
		if !s.isItems() {
			value = celsyntax.Nest([]string{s.key}, value)
			continue
		}
		// An item at the end of the location is the assigned value, which has its key already.
		if i < len(w.location)-1 {
			key := celsyntax.Entry{Key: celsyntax.String(s.key), Value: celsyntax.Literal(s.keyValue())}
			value = celsyntax.Map(slices.Insert(celsyntax.Entries(value), 0, key)...)
			if lacking := w.requiredFieldLacking(w.typeAt(i), value); lacking != "" {
				w.checkNotPartOfItem(i, lacking)
				w.noteNothingAdded(i, "that has no "+lacking)
				return nil
			}
		}
		if i == index {
			return value
		}
		value = celsyntax.List(value)
	}
}

// checkNotPartOfItem refuses a mutator that writes one of several fields which a new item needs. Others may write
// the rest. In Gatekeeper they would add a valid item together, while each of their rules would wait for it to exist.
func (w *walk) checkNotPartOfItem(index int, lacking string) {
	if isRequired(w.typeAt(index), w.location[index+1].key) {
		w.spec.Get("location").Refuse("where the item is absent, the mutator adds one that has no "+lacking+", which a rule cannot",
			"assign the whole item, or add a path test that the item must exist")
	}
}

func (w *walk) noteNothingAdded(index int, fault string) {
	items := w.location[index-1 : index+1].path()
	w.note(fmt.Sprintf("Where %s is absent, Gatekeeper adds an item %s. This rule adds none.", items, fault))
}

// requiredFieldLacking names a field that every item of a list needs, and that a new one lacks. It
// finds none in a custom kind, whose operator may complete the item.
func (w *walk) requiredFieldLacking(list *kubeschema.Type, item celsyntax.Expr) string {
	if !w.kind.Builtin {
		return ""
	}
	for _, key := range slices.Sorted(maps.Keys(list.Item().Fields)) {
		isGiven := slices.ContainsFunc(celsyntax.Entries(item), func(e celsyntax.Entry) bool { return celsyntax.Same(e.Key, celsyntax.String(key)) })
		if !isGiven && isRequired(list, key) {
			return key
		}
	}
	return ""
}
