// Package guard takes back edits that would apply and still do harm: block an
// update, restart an application, or fight a controller. Each guard looks at the
// object as sent and as the rules left it, so it does not matter who wrote where.
package guard

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// LeftAlone says why no rule may touch an object, or returns "".
func LeftAlone(gk kubeschema.GroupKind, object *jsontree.Node) string {
	switch {
	case !object.Get("metadata", "deletionTimestamp").IsNull():
		return "the object is being deleted"
	case gk == kubeschema.PodKind && object.Get("metadata", "annotations", corev1.MirrorPodAnnotationKey) != nil:
		return "the object is a mirror pod"
	default:
		return ""
	}
}

// OptsOut reports whether an object or a pod template has the label that opts out, if there is one.
func OptsOut(object *jsontree.Node, label string) bool {
	return label != "" && object.Get("metadata", "labels", label).Text() == "true"
}

// Write is one CREATE or UPDATE. Its methods take the object as the rules left
// it, and return what may stay.
type Write struct {
	Kind *kubeschema.Kind
	Type *kubeschema.Type
	Sent *jsontree.Node
	// Stored is nil on CREATE.
	Stored *jsontree.Node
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
	return w.Kind.Pod(w.Sent)
}

// OptedOut keeps a pod template that opts out. Its Pods are left alone, and must
// not get the edits by way of their workload.
func (w Write) OptedOut(mutated *jsontree.Node) *jsontree.Node {
	if template := w.template(); OptsOut(template, w.OptOutLabel) {
		return mutated.Put(w.Kind.PodPath, template)
	}
	return mutated
}

// Owned keeps the template of a workload that a controller owns. A Deployment
// finds its ReplicaSet by that template, and would make new ones without end.
func (w Write) Owned(mutated *jsontree.Node) *jsontree.Node {
	if template := w.template(); template != nil && Controller(w.Sent) != nil {
		return mutated.Put(w.Kind.PodPath, template)
	}
	return mutated
}

// Frozen keeps an edit below a frozen field only if the stored object has it.
func (w Write) Frozen(mutated *jsontree.Node) *jsontree.Node {
	if w.Stored == nil {
		return mutated
	}
	w.Stored = w.storedAsSpelt(mutated)
	return w.restrictAt(nil, site{w.Kind.Frozen, kubeschema.Mutable, w.Type}, mutated)
}

// storedAsSpelt returns the stored object with the spellings that the API server
// folded away, where the rules use them for what it has. An immutable Secret
// stores as data what a rule wrote as stringData, and must get that again.
func (w Write) storedAsSpelt(mutated *jsontree.Node) *jsontree.Node {
	stored := w.Stored
	for _, s := range w.Kind.Spellings(mutated) {
		if !s.Folded {
			continue
		}
		field, other := w.Stored.Get(s.Field.MapKeys()...), mutated.Get(s.Other.MapKeys()...)
		if field != nil && other != nil && s.Agree(field, other) {
			stored = stored.Put(s.Other.MapKeys(), other)
		}
	}
	return stored
}

// restrictAt restricts the value at path in each draft in turn, and then in mutated.
func (w Write) restrictAt(path []string, s site, mutated *jsontree.Node) *jsontree.Node {
	kept, stored := w.Sent.Get(path...), w.Stored.Get(path...)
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
	sent, edited, stored := w.template(), mutated.Get(path...), w.Stored.Get(path...)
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
