package guard

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
)

// templates returns the pod templates that Object has. There are none if it is no workload.
func (w Write) templates() kubeschema.Pods {
	if w.Kind.GroupKind == kubeschema.PodKind {
		return kubeschema.Pods{}
	}
	return w.Kind.Pods(w.Type, w.Object)
}

// hold returns mutated with each template that passes a test as another form of the object has it.
func (w Write) hold(mutated, from *jsontree.Node, isHeld func(template *jsontree.Node) bool) *jsontree.Node {
	templates := w.templates()
	inObject := templates.Nodes()
	if !slices.ContainsFunc(inObject, isHeld) {
		return mutated
	}
	kept := templates.In(from)
	return templates.Edit(mutated, func(i int, edited *jsontree.Node) *jsontree.Node {
		if isHeld(inObject[i]) {
			return kept[i]
		}
		return edited
	})
}

// OptedOut holds back every edit of a pod template that opts out. Its Pods are left
// alone, and must not get the edits by way of their workload.
func (w Write) OptedOut(mutated *jsontree.Node) *jsontree.Node {
	return w.hold(mutated, w.Own, func(template *jsontree.Node) bool { return exempt.OptsOut(template, w.OptOutLabel) })
}

// Owned holds back every edit of the templates of a workload that a controller owns. A
// Deployment finds its ReplicaSet by that template, and would make new ones without end.
func (w Write) Owned(mutated *jsontree.Node) *jsontree.Node {
	if !w.Kind.HasPod || kubeschema.Controller(w.Object) == nil {
		return mutated
	}
	return w.hold(mutated, w.Object, func(*jsontree.Node) bool { return true })
}

// Rollout holds back the edits of a pod template that would restart pods which the
// update by itself leaves running. They wait for an update that changes that template anyway.
func (w Write) Rollout(mutated *jsontree.Node) *jsontree.Node {
	if w.AllowRollout {
		return mutated
	}
	return w.hold(mutated, w.Object, w.Unchanged.Has)
}
