package offline

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// omission is an edit of a Pod that is not put into its template.
type omission struct {
	// path leads from the top of the workload.
	path   fieldpath.Path
	reason string
}

// withPodEdits returns the workload with those edits of its Pods that a template can hold. The
// result may be sent to a cluster, so it must be valid, and true of every Pod that is made from it.
// reviews has one for each template, or nil for one that gets no edits.
func (w workload) withPodEdits(ctx context.Context, podType *kubeschema.Type, reviews []*templateReview, crds *validity.CRDValidators) (*jsontree.Node, []omission) {
	t := templateEdits{workload: w}
	t.edited = w.templates().Edit(w.object, func(i int, template *jsontree.Node) *jsontree.Node {
		if reviews[i] == nil {
			return template
		}
		edited, omitted := copyEdits(podType, template, reviews[i].first)
		for _, path := range omitted {
			t.omissions = append(t.omissions, omission{reviews[i].path.Join(path...), "the controller writes this, and not the template"})
		}
		return edited
	})
	other := w.templates().Edit(w.object, func(i int, template *jsontree.Node) *jsontree.Node {
		if reviews[i] != nil {
			template, _ = copyEdits(podType, template, reviews[i].second)
		}
		return template
	})
	t.omitDifferences(other)
	t.omitWhatKnativeForbids()
	t.omitInvalid(ctx, crds)
	return t.edited, t.omissions
}

// copyEdits returns a template with the edits of those parts of a Pod that came from the template, and lists the other edits.
func copyEdits(podType *kubeschema.Type, template *jsontree.Node, pod podReview) (edited *jsontree.Node, omitted []fieldpath.Path) {
	var locator merge.Locator
	added := locator.Leaves(podType, pod.bare, pod.sent)
	addedIndex := fieldpath.IndexOf(added)
	for _, path := range locator.Leaves(podType, pod.sent, pod.mutated) {
		if !isCopiedToPods(path) || len(addedIndex.Overlapping(path)) > 0 {
			omitted = append(omitted, path)
		}
	}
	kept := merge.Revert(podType, pod.sent, pod.mutated, omitted)
	withoutAdded := merge.Revert(podType, pod.bare, kept, added)

	edited = template
	for _, part := range kubeschema.CopiedToPods {
		if !jsontree.Equal(pod.sent.Get(part...), kept.Get(part...)) {
			edited = edited.Put(part, withoutAdded.Get(part...))
		}
	}
	return edited, omitted
}

func isCopiedToPods(path fieldpath.Path) bool {
	keys := path.MapKeys()
	return slices.ContainsFunc(kubeschema.CopiedToPods, func(part []string) bool {
		return len(keys) >= len(part) && slices.Equal(keys[:len(part)], part)
	})
}

// templateEdits is a workload with edits in its templates, from which some are taken out again.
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
			t.omissions = append(t.omissions, omission{path, reason})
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
		t.omitCauses(t.firstOfEachTemplate(problems))
		if jsontree.Equal(t.edited, before) {
			// The cause cannot be singled out. Without any of the edits, there is no new problem.
			t.omit(t.paths(), func(fieldpath.Path) string { return notValid(problems[0]) })
			t.edited = t.object
		}
	}
}

func notValid(problem validity.Problem) string {
	return "it is not valid in the template: " + problem.Error()
}

// firstOfEachTemplate lets one round deal with every template. A template's later problems may go with its first.
func (t *templateEdits) firstOfEachTemplate(problems []validity.Problem) []validity.Problem {
	var templates fieldpath.Index[int]
	for i, place := range t.templates().Places() {
		templates.Add(place.Path, i)
	}
	var first []validity.Problem
	seen := sets.New[int]()
	for _, problem := range problems {
		around := templates.Overlapping(problem.Path)
		if first == nil || len(around) == 1 && !seen.Has(around[0]) {
			first = append(first, problem)
			seen.Insert(around...)
		}
	}
	return first
}

func (t *templateEdits) omitCauses(problems []validity.Problem) {
	edits := fieldpath.IndexOf(t.paths())
	var causes []fieldpath.Path
	reasons := map[fieldpath.ID]string{}
	for _, problem := range problems {
		for _, path := range problem.EditsBehind(edits) {
			if reasons[path.ID()] == "" {
				causes = append(causes, path)
				reasons[path.ID()] = notValid(problem)
			}
		}
	}
	t.omit(causes, func(path fieldpath.Path) string { return reasons[path.ID()] })
}
