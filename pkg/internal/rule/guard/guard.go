// Package guard takes back edits that would apply and still do harm: block an
// update, restart an application, or fight a controller. Each guard looks at the
// object as sent and as the rules left it, so it does not matter who wrote where.
package guard

import (
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
)

// Write is one CREATE or UPDATE. Its methods take the object as the rules left
// it, and return what may stay.
type Write struct {
	Kind   *kubeschema.Kind
	Type   *kubeschema.Type
	Object *jsontree.Node
	// OldObject is nil on CREATE.
	OldObject *jsontree.Node
	// Drafts are states that the object went through where rules undid each other.
	// What is stored may be what an older rule wrote and a newer one replaces.
	Drafts []*jsontree.Node
	// AllowRollout is for a change that a user asked for.
	AllowRollout bool
	// OptOutLabel is empty if nothing may opt out.
	OptOutLabel string
	// OwnerSelector, if set, returns what is known of the selector of the object's controller.
	OwnerSelector func() labels.Requirements

	// inDraft is set while a draft is judged, which can only put back what is stored.
	inDraft bool
}

// template returns the pod template as sent, or nil if the object is no workload.
func (w Write) template() *jsontree.Node {
	if w.Kind.GroupKind == kubeschema.PodKind {
		return nil
	}
	return w.Kind.Pod(w.Object)
}

// OptedOut keeps a pod template that opts out. Its Pods are left alone, and must
// not get the edits by way of their workload.
func (w Write) OptedOut(mutated *jsontree.Node) *jsontree.Node {
	if template := w.template(); exempt.OptsOut(template, w.OptOutLabel) {
		return mutated.Put(w.Kind.PodPath, template)
	}
	return mutated
}

// Owned keeps the template of a workload that a controller owns. A Deployment
// finds its ReplicaSet by that template, and would make new ones without end.
func (w Write) Owned(mutated *jsontree.Node) *jsontree.Node {
	if template := w.template(); template != nil && Controller(w.Object) != nil {
		return mutated.Put(w.Kind.PodPath, template)
	}
	return mutated
}

// Frozen keeps an edit below a frozen field only if the stored object has it.
func (w Write) Frozen(mutated *jsontree.Node) *jsontree.Node {
	if w.OldObject == nil {
		return mutated
	}
	w.OldObject = w.storedAsSpelt(mutated)
	return w.restrictAt(nil, site{w.Kind.Frozen, kubeschema.Mutable, w.Type}, mutated)
}

// storedAsSpelt returns the stored object with the spellings that the API server
// folded away, where the rules use them for what it has. An immutable Secret
// stores as data what a rule wrote as stringData, and must get that again.
func (w Write) storedAsSpelt(mutated *jsontree.Node) *jsontree.Node {
	stored := w.OldObject
	for _, s := range w.Kind.Spellings(mutated) {
		if !s.Folded {
			continue
		}
		field, other := w.OldObject.Get(s.Field.MapKeys()...), mutated.Get(s.Other.MapKeys()...)
		if field != nil && other != nil && s.Agree(field, other) {
			stored = stored.Put(s.Other.MapKeys(), other)
		}
	}
	return stored
}

// restrictAt restricts the value at path in each draft in turn, and then in mutated.
func (w Write) restrictAt(path []string, s site, mutated *jsontree.Node) *jsontree.Node {
	kept, stored := w.Object.Get(path...), w.OldObject.Get(path...)
	ofDrafts := w
	ofDrafts.inDraft = true
	for _, draft := range w.Drafts {
		kept = ofDrafts.restrict(s, kept, w.Owned(w.OptedOut(draft)).Get(path...), stored)
	}
	return w.restrict(s, kept, mutated.Get(path...), stored)
}

// Rollout keeps the template as it is stored, if the request does or if the
// edits that the stored one already has make it so.
func (w Write) Rollout(mutated *jsontree.Node) *jsontree.Node {
	path := w.Kind.PodPath
	sent, edited, stored := w.template(), mutated.Get(path...), w.OldObject.Get(path...)
	if w.AllowRollout || sent == nil || stored == nil || sent == edited && len(w.Drafts) == 0 {
		return mutated
	}
	t := w.Type.Child(path...)
	untouched := t.Same(sent, stored)
	if untouched && jsontree.Equal(sent, stored) {
		return mutated.Put(path, sent)
	}
	if restored := w.restrictAt(path, site{nil, kubeschema.Frozen, t}, mutated); untouched || t.Same(restored, stored) {
		return mutated.Put(path, restored)
	}
	return mutated
}
