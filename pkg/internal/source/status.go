package source

import (
	"context"
	"errors"
	"fmt"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// maxMessage keeps a condition's message, in characters, well inside what the CRD allows.
const maxMessage = 8000

// Report writes each Mutation's Ready condition, if the snapshot has seen its present spec.
func (s *Snapshot) Report(ctx context.Context, cache client.Reader, writer client.StatusWriter) error {
	mutations, err := listMutations(ctx, cache)
	if err != nil {
		return err
	}
	var errs []error
	for i := range mutations {
		if v, judged := s.objects[revisionOf(&mutations[i])]; judged {
			errs = append(errs, v.report(ctx, &mutations[i], writer))
		}
	}
	return errors.Join(errs...)
}

func (v verdict) report(ctx context.Context, m *unstructured.Unstructured, writer client.StatusWriter) (err error) {
	var status v1alpha1.MutationStatus
	if decodeField(m, "status", &status) != nil {
		status.Conditions = nil // What cannot be read is replaced.
	}
	if !meta.SetStatusCondition(&status.Conditions, v.condition(m.GetGeneration())) {
		return nil
	}
	want := m.DeepCopy()
	if want.Object["status"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(&status); err != nil {
		return err
	}
	return client.IgnoreNotFound(writer.Patch(ctx, want, client.MergeFromWithOptions(m, client.MergeFromWithOptimisticLock{})))
}

func (v verdict) condition(generation int64) metav1.Condition {
	condition := metav1.Condition{Type: v1alpha1.ConditionReady, ObservedGeneration: generation}
	if v.err == nil {
		condition.Status, condition.Reason, condition.Message = metav1.ConditionTrue, "Running", "The rule is running."
		for _, note := range caveats(v.rule) {
			condition.Message += " " + note
		}
		return condition
	}
	condition.Status, condition.Reason, condition.Message = metav1.ConditionFalse, "Invalid", fmt.Sprintf("%.*s", maxMessage, v.err)
	if _, taken := errors.AsType[nameTakenError](v.err); taken {
		condition.Reason = "NameTaken"
	}
	if v.unsupported() {
		condition.Reason = "Unsupported"
	}
	if v.rule != nil {
		condition.Message += fmt.Sprintf(". It runs on %s.", rule.KindNames(v.rule.Kinds))
	}
	return condition
}

// unsupported reports whether the rule is valid, but writes what this cluster lacks.
func (v verdict) unsupported() bool {
	_, is := errors.AsType[*rule.UnsupportedError](v.err)
	return is
}

// caveats names the kinds on which a rule that is valid may never run.
func caveats(r *rule.Rule) []string {
	var notes []string
	for _, kind := range r.Kinds {
		switch {
		case kind.Group == registrationv1.GroupName:
			notes = append(notes, fmt.Sprintf("The API server sends no %s to any webhook.", kind))
		case kind.Resource == "": // It may be misspelt.
			notes = append(notes, fmt.Sprintf("No CRD defines %s; the rule is checked again when one does.", kind))
		}
	}
	return notes
}
