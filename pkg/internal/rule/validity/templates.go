package validity

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// withoutStoredProblems leaves out the problems that a pod has in OldObject too, if the edits
// only make it what it is there. Those are left alone, since to change the pod would restart it.
func (w *Write) withoutStoredProblems(ctx context.Context, edited *jsontree.Node, problems []Problem) []Problem {
	kept := w.KeptPods(edited)
	if !slices.Contains(kept, true) {
		return problems
	}
	if w.oldObjectProblems == nil {
		w.oldObjectProblems = SetOf(w.find(ctx, nil, w.pairedOldObject()))
	}
	var changedPods fieldpath.Index[struct{}]
	for i, place := range w.Kind.Pods(w.Version.Type, edited).Places() {
		if !kept[i] {
			changedPods.Add(place.Path, struct{}{})
		}
	}
	return slices.DeleteFunc(problems, func(p Problem) bool {
		return w.oldObjectProblems.Has(p) && len(changedPods.Overlapping(p.Path)) == 0
	})
}

func (w *Write) pairedOldObject() *jsontree.Node { return cmp.Or(w.PairedOldObject, w.OldObject) }

// KeptPods reports, for each of an edited object's pods, whether an update leaves
// it as it is in OldObject. Of a Pod, only the spec counts.
func (w *Write) KeptPods(edited *jsontree.Node) []bool {
	pods := w.Kind.Pods(w.Version.Type, edited)
	nodes, stored := pods.Nodes(), pods.In(w.pairedOldObject())
	kept := make([]bool, len(nodes))
	for i, place := range pods.Places() {
		switch {
		case !w.Kind.IsPod(stored[i]):
		case w.Kind.GroupKind == kubeschema.PodKind:
			kept[i] = place.Type.Child("spec").Same(nodes[i].Get("spec"), stored[i].Get("spec"))
		default:
			kept[i] = place.Type.Same(nodes[i], stored[i])
		}
	}
	return kept
}

// partialTemplates returns those templates in a form of a custom object that have only some
// of a pod, and whose operator supplies the rest. A container that came without an image shows that.
func (w *Write) partialTemplates(form *jsontree.Node) sets.Set[*jsontree.Node] {
	if w.Kind.Builtin {
		return nil
	}
	lacksImage := func(container *jsontree.Node) bool { return container.Get("image").IsNull() }
	pods := w.Kind.Pods(w.Version.Type, w.Object)
	inForm := pods.In(form)
	partial := sets.New[*jsontree.Node]()
	for i, template := range pods.Nodes() {
		if inForm[i] != nil && slices.ContainsFunc(template.Get("spec", kubeschema.AppContainers).Items(), lacksImage) {
			partial.Insert(inForm[i])
		}
	}
	return partial
}

func (v *value) isInPartialTemplate() bool {
	for ; v != nil; v = v.parent {
		if v.report.partialTemplates.Has(v.node) {
			return true
		}
	}
	return false
}
