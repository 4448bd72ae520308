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
	"github.com/kubegraft/kubegraft/pkg/internal/rule/load"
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
		verdict, judged := snapshot.mutations[revisionOf(m)]
		if !judged {
			continue
		}
		ready := readyCondition(verdict, snapshot.lookupErrors[m.GetName()], coverage)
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

// Forget drops the record of what was written. A replica calls it while it is not the
// leader, because the leader may then change those conditions.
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
	err = writer.Patch(ctx, want, client.MergeFromWithOptions(m, client.MergeFromWithOptimisticLock{}))
	return client.IgnoreNotFound(err)
}

// statusOf returns an empty status for one that cannot be read, so that it is replaced.
func statusOf(m *unstructured.Unstructured) *v1alpha1.MutationStatus {
	status := &v1alpha1.MutationStatus{}
	fields, _ := m.Object["status"].(map[string]any)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, status); err != nil {
		return &v1alpha1.MutationStatus{}
	}
	return status
}

func readyCondition(verdict load.Verdict, lookupErr error, coverage *registration.Coverage) metav1.Condition {
	if verdict.Runs() {
		// This comes first, since a rule that waits for its cache is not registered yet.
		if lookupErr != nil {
			return notReady(lookupReason(lookupErr), errors.Join(lookupErr, verdict.Err))
		}
		if err := coverage.Check(verdict.Rule); err != nil {
			return notReady("NotRegistered", errors.Join(err, verdict.Err))
		}
		if err := coverage.CheckDiscovery(verdict.Rule); err != nil {
			return notReady("APIUnavailable", errors.Join(err, verdict.Err))
		}
	}
	if verdict.NameTaken() {
		return notReady("NameTaken", verdict.Err)
	}
	if verdict.Invalid() {
		return notReady("Invalid", verdict.Err)
	}
	if verdict.Unsupported() {
		condition := notReady("Unsupported", verdict.Err)
		if verdict.Runs() {
			condition.Message += fmt.Sprintf(". It runs on %s.", rule.KindNames(verdict.Rule.Kinds))
		}
		return condition
	}
	sentences := append([]string{"The rule is running."}, caveats(verdict.Rule, coverage.Serves)...)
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
