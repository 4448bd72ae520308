package offline

import (
	"context"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// omission is an edit of a Pod that is not put into its template.
type omission struct {
	// path leads from the top of the Pod.
	path   fieldpath.Path
	reason string
}

// withPodEdits returns the workload with those edits of its Pods that a template can hold. The
// result may be sent to a cluster, so it must be valid, and true of every Pod that is made from it.
func (w workload) withPodEdits(ctx context.Context, podType *kubeschema.Type, first, second podReview, crds *validity.CRDValidators) (*jsontree.Node, []omission) {
	edited, omissions := w.copyEdits(podType, first)
	other, _ := w.copyEdits(podType, second)
	t := templateEdits{workload: w, edited: edited, omissions: omissions}
	t.omitDifferences(other)
	t.omitWhatKnativeForbids()
	t.omitInvalid(ctx, crds)
	return t.edited, t.omissions
}

// copyEdits returns the workload with the edits of those parts of a Pod that came from the template, and lists the other edits.
func (w workload) copyEdits(podType *kubeschema.Type, pod podReview) (*jsontree.Node, []omission) {
	var locator merge.Locator
	added := locator.Leaves(podType, pod.bare, pod.sent)
	addedIndex := fieldpath.IndexOf(added)
	var omissions []omission
	var omitted []fieldpath.Path
	for _, path := range locator.Leaves(podType, pod.sent, pod.mutated) {
		if !isCopiedToPods(path) || len(addedIndex.Overlapping(path)) > 0 {
			omissions = append(omissions, omission{path, "the controller writes this, and not the template"})
			omitted = append(omitted, path)
		}
	}
	kept := merge.Revert(podType, pod.sent, pod.mutated, omitted)
	withoutAdded := merge.Revert(podType, pod.bare, kept, added)

	edited := w.object
	for _, part := range kubeschema.CopiedToPods {
		if !jsontree.Equal(pod.sent.Get(part...), kept.Get(part...)) {
			edited = edited.Put(slices.Concat(w.kind.PodPath, part), withoutAdded.Get(part...))
		}
	}
	return edited, omissions
}

func isCopiedToPods(path fieldpath.Path) bool {
	keys := path.MapKeys()
	return slices.ContainsFunc(kubeschema.CopiedToPods, func(part []string) bool {
		return len(keys) >= len(part) && slices.Equal(keys[:len(part)], part)
	})
}

// templateEdits is a workload with edits in its template, from which some are taken out again.
type templateEdits struct {
	workload
	edited    *jsontree.Node
	omissions []omission
	locator   merge.Locator
}

// paths returns the places of the edits that are left, from the top of the workload.
func (t *templateEdits) paths() []fieldpath.Path {
	return t.locator.Leaves(t.version.Type, t.object, t.edited)
}

func (t *templateEdits) valueAt(object *jsontree.Node, path fieldpath.Path) *jsontree.Node {
	return t.locator.Get(t.version.Type, object, path)
}

// omit takes out each edit for which there is a reason.
func (t *templateEdits) omit(paths []fieldpath.Path, reasonFor func(fieldpath.Path) string) {
	var omitted []fieldpath.Path
	for _, path := range paths {
		if reason := reasonFor(path); reason != "" {
			omitted = append(omitted, path)
			t.omissions = append(t.omissions, omission{path[len(t.kind.PodPath):], reason})
		}
	}
	t.edited = merge.Revert(t.version.Type, t.object, t.edited, omitted)
}

// omitDifferences takes out the edits that the workload does not get alike from another of its Pods.
func (t *templateEdits) omitDifferences(other *jsontree.Node) {
	t.omit(t.paths(), func(path fieldpath.Path) string {
		if jsontree.Equal(t.valueAt(t.edited, path), t.valueAt(other, path)) {
			return ""
		}
		return "it depends on a name or a label that the controller chooses"
	})
}

func (t *templateEdits) omitWhatKnativeForbids() {
	if !t.kind.IsKnative() {
		return
	}
	t.omit(t.paths(), func(path fieldpath.Path) string {
		if t.knativeForbids(path.MapKeys(), t.valueAt(t.edited, path)) {
			return "Knative forbids it in a template"
		}
		return ""
	})
}

// knativeForbids reports whether Knative refuses a value, a field that it is in, or a part of it.
func (t *templateEdits) knativeForbids(keys []string, value *jsontree.Node) bool {
	if value == nil {
		return false
	}
	for i := range keys {
		if t.kind.KnativeRefusal(keys[:i+1]) != "" {
			return true
		}
	}
	forbidsItem := func(item *jsontree.Node) bool { return t.knativeForbids(keys, item) }
	forbidsMember := func(m jsontree.Member) bool { return t.knativeForbids(slices.Concat(keys, []string{m.Key}), m.Value) }
	return slices.ContainsFunc(value.Items(), forbidsItem) || slices.ContainsFunc(value.Members(), forbidsMember)
}

// omitInvalid takes out the edits that suit a Pod but not this workload, such as a deadline
// in a Deployment, and those that are not valid without an edit that was taken out.
func (t *templateEdits) omitInvalid(ctx context.Context, crds *validity.CRDValidators) {
	write := validity.Write{Kind: t.kind, Version: t.version, Object: t.object, CRDs: crds}
	for t.edited != t.object {
		problems := write.Problems(ctx, t.edited)
		if len(problems) == 0 {
			return
		}
		before := t.edited
		reason := func(fieldpath.Path) string { return "it is not valid in the template: " + problems[0].Error() }
		t.omit(problems[0].EditsBehind(fieldpath.IndexOf(t.paths())), reason)
		if jsontree.Equal(t.edited, before) {
			// The cause cannot be singled out. Without any of the edits, there is no new problem.
			t.omit(t.paths(), reason)
			t.edited = t.object
		}
	}
}
