package rulestore

import (
	"context"
	"errors"
	"fmt"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/server/registration"
)

// maxMessage keeps a message in a status, in characters, well inside what the CRD allows.
const maxMessage = 8000

// Reporter writes the Ready condition of Mutations. It is used from one goroutine.
type Reporter struct {
	Mutations *Mutations
	Writer    client.StatusWriter

	// written has the conditions of the last Report.
	written map[revision]metav1.Condition
}

// Report writes each Mutation's Ready condition, if the snapshot has seen its present
// spec, and drops the failure of an earlier spec.
func (r *Reporter) Report(ctx context.Context, snapshot *Snapshot, coverage *registration.Coverage) error {
	written := map[revision]metav1.Condition{}
	var errs []error
	for _, m := range r.Mutations.list() {
		v, judged := snapshot.objects[revisionOf(m)]
		if !judged {
			continue
		}
		ready := v.condition(coverage)
		ready.ObservedGeneration = m.GetGeneration()
		// A server that has no registration says so only once. If the condition changes after
		// that, another installation runs the rule, and the two would overwrite each other for ever.
		if coverage.Missing() && r.written[revisionOf(m)] == ready {
			written[revisionOf(m)] = ready
			continue
		}
		if err := r.write(ctx, m, ready); err != nil {
			errs = append(errs, err)
			continue
		}
		written[revisionOf(m)] = ready
	}
	r.written = written
	return errors.Join(errs...)
}

// Forget is for a replica that is not the leader, since the leader may change what it wrote.
func (r *Reporter) Forget() { r.written = nil }

func (r *Reporter) write(ctx context.Context, m *unstructured.Unstructured, ready metav1.Condition) error {
	return editStatus(ctx, r.Writer, m, func(status *v1alpha1.MutationStatus) {
		meta.SetStatusCondition(&status.Conditions, ready)
		if status.LastFailure != nil && status.LastFailure.ObservedGeneration != m.GetGeneration() {
			status.LastFailure = nil
		}
	})
}

// editStatus writes the difference that edit makes, if any, and only to the version
// of the Mutation that was read, so that replicas cannot undo each other.
func editStatus(ctx context.Context, writer client.StatusWriter, m *unstructured.Unstructured, edit func(*v1alpha1.MutationStatus)) error {
	stored := statusOf(m)
	status := stored.DeepCopy()
	edit(status)
	if equality.Semantic.DeepEqual(status, stored) {
		return nil
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(status)
	if err != nil {
		return err
	}
	want := m.DeepCopy()
	want.Object["status"] = fields
	return client.IgnoreNotFound(writer.Patch(ctx, want, client.MergeFromWithOptions(m, client.MergeFromWithOptimisticLock{})))
}

// statusOf returns an empty status for one that cannot be read, so that it is replaced.
func statusOf(m *unstructured.Unstructured) *v1alpha1.MutationStatus {
	status := &v1alpha1.MutationStatus{}
	fields, _ := m.Object["status"].(map[string]any)
	if runtime.DefaultUnstructuredConverter.FromUnstructured(fields, status) != nil {
		return &v1alpha1.MutationStatus{}
	}
	return status
}

func (v verdict) condition(coverage *registration.Coverage) metav1.Condition {
	if v.rule != nil {
		if err := coverage.Check(v.rule); err != nil {
			return notReady("NotRegistered", errors.Join(err, v.err))
		}
		if err := coverage.CheckDiscovery(v.rule); err != nil {
			return notReady("APIUnavailable", errors.Join(err, v.err))
		}
	}
	if _, taken := errors.AsType[nameTakenError](v.err); taken {
		return notReady("NameTaken", v.err)
	}
	if v.invalid() {
		return notReady("Invalid", v.err)
	}
	if v.unsupported() {
		condition := notReady("Unsupported", v.err)
		if v.rule != nil {
			condition.Message += fmt.Sprintf(". It runs on %s.", rule.KindNames(v.rule.Kinds))
		}
		return condition
	}
	sentences := append([]string{"The rule is running."}, caveats(v.rule, coverage.Serves)...)
	message := strings.Join(sentences, " ")
	return metav1.Condition{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: "Running", Message: message}
}

func notReady(reason string, cause error) metav1.Condition {
	return metav1.Condition{
		Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse,
		Reason: reason, Message: fmt.Sprintf("%.*s", maxMessage, cause),
	}
}

// caveats names the kinds on which a rule that is valid may never run.
func caveats(r *rule.Rule, served func(*kubeschema.Kind) bool) []string {
	var notes []string
	for _, kind := range r.Kinds {
		switch {
		case kind.Group == registrationv1.GroupName:
			notes = append(notes, fmt.Sprintf("The API server sends no %s to any webhook.", kind))
		case !served(kind): // It may be misspelt.
			notes = append(notes, fmt.Sprintf("No CRD defines %s; the rule is checked again when one does.", kind))
		}
	}
	return notes
}
