package source

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// maxMessage keeps a condition's message, in characters, well inside what the CRD allows.
const maxMessage = 8000

// Report writes each Mutation's Ready condition, as of the last Sync.
func (c *Cluster) Report(ctx context.Context) error {
	var mutations v1alpha1.MutationList
	if err := c.client.List(ctx, &mutations, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	var errs []error
	for i := range mutations.Items {
		cached := &mutations.Items[i]
		v, judged := c.state.Load().objects[revisionOf(cached)]
		if !judged {
			continue
		}
		m := *cached
		m.Status = *cached.Status.DeepCopy()
		if meta.SetStatusCondition(&m.Status.Conditions, v.condition(m.Generation)) {
			patch := client.MergeFromWithOptions(cached, client.MergeFromWithOptimisticLock{})
			errs = append(errs, client.IgnoreNotFound(c.client.Status().Patch(ctx, m.DeepCopy(), patch)))
		}
	}
	return errors.Join(errs...)
}

func (v verdict) condition(generation int64) metav1.Condition {
	condition := metav1.Condition{Type: v1alpha1.ConditionReady, ObservedGeneration: generation}
	if v.err == nil {
		condition.Status, condition.Reason, condition.Message = metav1.ConditionTrue, "Running", "The rule is running."
		for _, note := range uncheckedKinds(v.rule) {
			condition.Message += " " + note
		}
		return condition
	}
	condition.Status, condition.Reason, condition.Message = metav1.ConditionFalse, "Invalid", fmt.Sprintf("%.*s", maxMessage, v.err)
	if _, taken := errors.AsType[nameTakenError](v.err); taken {
		condition.Reason = "NameTaken"
	}
	return condition
}

// uncheckedKinds names the kinds that have no CRD, since a misspelt one would never match.
func uncheckedKinds(r *rule.Rule) []string {
	var notes []string
	for _, kind := range r.Kinds {
		if kind.Resource == "" {
			notes = append(notes, fmt.Sprintf("No CRD defines %s; the rule is checked again when one does.", kind))
		}
	}
	return notes
}
