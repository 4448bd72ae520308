package gatekeeper

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// walk writes the steps of one mutator for one selection.
//
// Gatekeeper creates whatever is missing on the way to a location. A fragment does that too, but only for maps, and for
// items that are chosen by their identity. So at any other [key: value] the way forks: one branch goes on in the items that
// exist, and the other adds a whole new item where there is none.
type walk struct {
	mutator
	selection
}

func (w *walk) addSteps() {
	w.checkKeys()
	w.checkEphemeral()
	w.checkAbsence()
	w.edit.check(w.typeAt(len(w.location)))
	if w.spec.Err() != nil {
		return
	}
	if p, isPruning := w.edit.(pruning); isPruning {
		p.addSteps(w, w.placeAt(len(w.location), 0))
		return
	}
	w.goOn(w.tests.present)
}

// goOn adds the steps for the objects that have so many segments of the location.
func (w *walk) goOn(present int) {
	ahead := slices.IndexFunc(w.location[present:], segment.isKeyed)
	if ahead >= 0 {
		w.fork(present, present+ahead)
		return
	}
	if w.location.last().isKeyed() {
		w.edit.(assignment).replaceItem(w)
		return
	}
	at := w.placeAt(len(w.location), present)
	if w.tests.absent == 0 {
		w.edit.addSteps(w, at)
		return
	}
	w.add(at.write(rule.ActionDefault, w.edit.created(at.t)))
}

// fork adds the steps for both branches of the keyed segment at an index.
func (w *walk) fork(present, index int) {
	item := w.newItem(index)
	list := w.placeAt(index, present)
	if a, isAssignment := w.edit.(assignment); isAssignment && item != nil && w.tests.absent == 0 && a.mergeInto(w, list, item) {
		return
	}
	itemMayExist := w.tests.absent == 0 || w.tests.absent > index+1
	if itemMayExist {
		w.goOn(index + 1)
	}
	switch {
	case item != nil:
		w.addItem(list, w.location[index], item)
	case !itemMayExist:
		w.spec.Get("location").Refuse("all that the mutator ever does is add an item that is not valid", "assign the whole item")
	}
}

// addItem appends an item to the lists in which a segment chooses none.
func (w *walk) addItem(list place, chosen segment, item celsyntax.Expr) {
	if !isIdentity(list.t, chosen.key) && !list.mustBeAbsent {
		list.when = append(list.when, celsyntax.Not(celsyntax.Exists(list.items(), itemName, chosen.test(list.t.Item()))))
	}
	switch {
	case list.t.Identity == nil && !list.mustBeAbsent:
		added := celsyntax.List(item)
		w.add(list.write(rule.ActionSet, celsyntax.Fill("_1 + _2", list.itemsToJoin(added), computed(added))))
	case w.tests.absent == 0 && isInIdentity(list.t, chosen.key) && w.isAddedToByServer(list):
		w.add(list.write(rule.ActionSet, celsyntax.List(item)))
	default:
		w.add(list.write(rule.ActionDefault, celsyntax.List(item)))
	}
}

// isAddedToByServer reports whether the API server puts items of its own in a list, as it does in a Pod's
// tolerations. Lint warns of a default for one of those, even beside the set that overwrites it.
func (w *walk) isAddedToByServer(list place) bool {
	holder := w.typeAt(len(list.each) + len(list.keys) - 1)
	field := holder.Fields[list.keys[len(list.keys)-1]]
	return field != nil && len(field.Default.Items()) > 0
}

// checkKeys refuses a [key: value] that chooses more items in a rule's path than in Gatekeeper.
func (w *walk) checkKeys() {
	for i, s := range w.location {
		if !s.isKeyed() {
			continue
		}
		list := w.typeAt(i)
		key, field := identityKey(list, s.key), list.Item().Fields[s.key]
		if key != nil && key.Default != "" && key.Default == s.value && field != nil && !field.Defaulted {
			w.spec.Get("location").Refuse("a rule's path would also choose the items that have no "+s.key, "choose the items by another field, or "+byHand)
		}
	}
}

// checkEphemeral is needed because a rule runs on a new ephemeral container whatever its operations are.
func (w *walk) checkEphemeral() {
	isOnCreate := slices.Equal(w.rule.Match.Operations, []v1alpha1.Operation{v1alpha1.OperationCreate})
	if isOnCreate && w.kind.IsEphemeralContainers(w.location.path().MapKeys()) {
		w.spec.Get("applyTo").Refuse("the mutator never changes anything, since ephemeral containers come only in an UPDATE", deleteOrCorrect)
	}
}

// checkAbsence refuses a MustNotExist that no request can pass, because the API server has filled the field in by then.
func (w *walk) checkAbsence() {
	length := w.tests.absent
	// If a parent may be absent, the field is absent with it.
	if length == 0 || w.location[length-1].isItems() || length-1 > w.tests.present && !w.isAlwaysThere(length-1) {
		return
	}
	field := w.typeAt(length - 1).Fields[w.location[length-1].key]
	if field != nil && field.Defaulted && !field.Conditional {
		w.spec.Get("parameters", "pathTests").Refuse(
			"the mutator never changes anything, since the API server fills in "+w.location[:length].path().String()+" before any webhook is called",
			"delete it, or remove the MustNotExist if it is meant to overwrite")
	}
}

// typeAt returns the type of what so many segments of the location lead to.
func (w *walk) typeAt(length int) *kubeschema.Type {
	return w.objectType.At(w.location[:length].path())
}

// placeAt returns the field that so many segments lead to, in the objects that have the first few of them.
func (w *walk) placeAt(length, present int) place {
	inItems := w.location[:length].lengthThroughLast(segment.isItems)
	at := place{each: w.location[:inItems], t: w.typeAt(length), mustExist: present == length}
	at.keys = w.location[inItems:length].path().MapKeys()
	for at.sure < len(at.keys) && w.isAlwaysThere(inItems+at.sure+1) {
		at.sure++
	}
	if present > inItems+at.sure {
		at.when = append(at.when, at.has(present-inItems))
		at.sure = present - inItems
	}
	if w.tests.absent > 0 && w.tests.absent <= length {
		at.mustBeAbsent = true
		at.when = append(at.when, celsyntax.Not(at.has(w.tests.absent-inItems)))
	}
	return at
}

// isAlwaysThere reports whether so many segments of the location lead to, or towards, the spec of a built-in kind's pod.
func (w *walk) isAlwaysThere(length int) bool {
	return w.kind.Builtin && w.kind.HasPod && w.location[:length].lengthThroughLast(segment.isItems) == 0 &&
		celsyntax.Path{Keys: w.location[:length].path().MapKeys()}.Contains(celsyntax.Path{Keys: slices.Concat(w.kind.PodPath, []string{"spec"})})
}

func (w *walk) add(steps ...draft.Step) { w.rule.Steps = append(w.rule.Steps, steps...) }

func (w *walk) note(text string) { w.rule.Notes = append(slices.Clip(w.rule.Notes), text) }
