package guard

import (
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
)

// template returns the pod template that Object has, or nil if the object is no workload.
func (w Write) template() *jsontree.Node {
	if w.Kind.GroupKind == kubeschema.PodKind {
		return nil
	}
	return w.Kind.Pod(w.Object)
}

// OptedOut holds back every edit of a pod template that opts out. Its Pods are left
// alone, and must not get the edits by way of their workload.
func (w Write) OptedOut(mutated *jsontree.Node) *jsontree.Node {
	if !exempt.OptsOut(w.template(), w.OptOutLabel) {
		return mutated
	}
	return mutated.Put(w.Kind.PodPath, w.Kind.Pod(w.Own))
}

// Owned holds back every edit of the template of a workload that a controller owns. A
// Deployment finds its ReplicaSet by that template, and would make new ones without end.
func (w Write) Owned(mutated *jsontree.Node) *jsontree.Node {
	template := w.template()
	if template == nil || kubeschema.Controller(w.Object) == nil {
		return mutated
	}
	return mutated.Put(w.Kind.PodPath, template)
}

// Rollout holds back the edits of a pod template that would restart pods which the
// update by itself leaves running. They wait for an update that changes the template anyway.
func (w Write) Rollout(mutated *jsontree.Node) *jsontree.Node {
	template := w.template()
	if template == nil || !w.KeepsTemplate || w.AllowRollout {
		return mutated
	}
	return mutated.Put(w.Kind.PodPath, template)
}
