package guard

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Claimed holds back the edits after which a controller would not recognise its own
// object. A ReplicaSet disowns a Pod that its selector does not match and creates
// another, which the same rule would change again, without end.
func (w Write) Claimed(mutated *jsontree.Node) *jsontree.Node {
	if !w.Kind.ClaimedByLabels() || mutated.Get("metadata") == w.Object.Get("metadata") {
		return mutated
	}
	controller := kubeschema.Controller(w.Object)
	if controller == nil {
		return mutated
	}
	if !jsontree.Equal(kubeschema.Controller(mutated), controller) {
		owners := []string{"metadata", "ownerReferences"}
		mutated = mutated.Put(owners, withController(w.Object.Get(owners...), mutated.Get(owners...), controller))
	}
	path := []string{"metadata", "labels"}
	sent, edited := w.Object.Get(path...), mutated.Get(path...)
	if sent == edited {
		return mutated
	}
	kept := w.withoutRefusedLabels(sent, w.withSentLabels(sent, edited))
	if len(kept.Members()) == 0 && len(sent.Members()) == 0 {
		kept = sent // An empty map of labels is not worth an edit.
	}
	return mutated.Put(path, kept)
}

// withController returns the edited owners with the controller as it was sent, and no other.
func withController(sent, edited, controller *jsontree.Node) *jsontree.Node {
	var owners []*jsontree.Node
	for _, owner := range edited.Items() {
		sameUID := func(other *jsontree.Node) bool { return other.Get("uid").Text() == owner.Get("uid").Text() }
		original := slices.IndexFunc(sent.Items(), sameUID)
		switch {
		case sameUID(controller):
			// It is put back below, as it was sent.
		case owner.Get("controller").Text() != "true":
			owners = append(owners, owner)
		case original >= 0:
			// A rule has made this owner the controller, and an object can have only one.
			owners = append(owners, owner.With(jsontree.Member{Key: "controller", Value: sent.Items()[original].Get("controller")}))
		}
	}
	index := min(slices.Index(sent.Items(), controller), len(owners))
	return sent.WithItems(slices.Insert(owners, index, controller))
}

// withSentLabels takes any label that the object came with to be one that the selector
// needs. A rule may still put back what is stored, since the controller accepts that.
func (w Write) withSentLabels(sent, edited *jsontree.Node) *jsontree.Node {
	var restored []jsontree.Member
	for _, label := range sent.Members() {
		asStored := w.OldObject != nil && jsontree.Equal(edited.Get(label.Key), w.OldObject.Get("metadata", "labels", label.Key))
		if !asStored {
			restored = append(restored, label)
		}
	}
	return edited.With(restored...)
}

// withoutRefusedLabels takes out the new labels that a NotIn or DoesNotExist requirement refuses.
func (w Write) withoutRefusedLabels(sent, edited *jsontree.Node) *jsontree.Node {
	isNew := func(label jsontree.Member) bool { return sent.Get(label.Key) == nil }
	if w.OwnerSelector == nil || !slices.ContainsFunc(edited.Members(), isNew) {
		return edited
	}
	has := labels.Set(edited.Strings())
	for _, requirement := range w.OwnerSelector() {
		if sent.Get(requirement.Key()) == nil && !requirement.Matches(has) {
			edited = edited.With(jsontree.Member{Key: requirement.Key()})
		}
	}
	return edited
}
