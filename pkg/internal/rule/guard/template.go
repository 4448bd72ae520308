package guard

import (
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
)

// template returns the pod template that the request has, or nil if the object is no workload.
func (w Write) template() *jsontree.Node {
	if w.Kind.GroupKind == kubeschema.PodKind {
		return nil
	}
	return w.Kind.Pod(w.Object)
}

// OptedOut holds back every edit of a pod template that opts out. Its Pods are left
// alone, and must not get the edits by way of their workload.
func (w Write) OptedOut(mutated *jsontree.Node) *jsontree.Node {
	template := w.template()
	if !exempt.OptsOut(template, w.OptOutLabel) {
		return mutated
	}
	return mutated.Put(w.Kind.PodPath, template)
}

// Owned holds back every edit of the template of a workload that a controller owns. A
// Deployment finds its ReplicaSet by that template, and would make new ones without end.
func (w Write) Owned(mutated *jsontree.Node) *jsontree.Node {
	template := w.template()
	if template == nil || Controller(w.Object) == nil {
		return mutated
	}
	return mutated.Put(w.Kind.PodPath, template)
}

// Rollout holds back the edits of a pod template that would restart pods which the
// update by itself leaves running. They wait for an update that changes the template anyway.
func (w Write) Rollout(mutated *jsontree.Node) *jsontree.Node {
	path := w.Kind.PodPath
	template, oldTemplate := w.template(), w.OldObject.Get(path...)
	if w.AllowRollout || template == nil || oldTemplate == nil {
		return mutated
	}
	if mutated.Get(path...) == template && len(w.Drafts) == 0 {
		return mutated // No rule has touched the template.
	}

	// A scale or a new label sends the stored template back as it is.
	if jsontree.Equal(template, oldTemplate) {
		return mutated.Put(path, template)
	}

	// A manifest that is sent again lacks the edits that rules made the first time. If
	// making only those again gives the stored template, the user has not changed it.
	t := w.Type.Child(path...)
	restored := w.restrictAt(path, place{t: t, policy: kubeschema.Frozen}, mutated)
	if t.Same(template, oldTemplate) || t.Same(restored, oldTemplate) {
		return mutated.Put(path, restored)
	}

	// The user has changed the template, so the pods restart with or without the edits.
	return mutated
}
