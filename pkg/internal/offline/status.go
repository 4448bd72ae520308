package offline

import (
	"context"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// addStatusEdits stands in for the controller of an object whose manifest has a status. Once
// the object is stored, it sends that status to the subresource, if some rule is for that.
func (m *Mutator) addStatusEdits(ctx context.Context, rules *rule.Set, first *admissionv1.AdmissionRequest, outcome Outcome) (Outcome, error) {
	forStatus := rules.ForSubresource(kubeschema.StatusSubresource)
	if forStatus == nil || !forStatus.Covers(groupKindOf(first)) || outcome.Denied() || outcome.Object.Value.Get("status").IsNull() {
		return outcome, nil
	}
	object, err := jsontree.Apply(outcome.Object.Value, outcome.Edits...)
	if err != nil {
		return Outcome{}, err
	}
	request := *first
	request.Operation = admissionv1.Update
	request.SubResource = string(kubeschema.StatusSubresource)
	request.RequestSubResource = request.SubResource
	request.Object.Raw = withNamespace(object, request.Namespace).JSON()
	if request.OldObject.Raw == nil {
		request.OldObject = request.Object
	}

	about := subject{Document: outcome.Object}
	result, err := engine.New((*engine.Rules)(rules), m.engineOptions()).Mutate(ctx, &request)
	if err != nil {
		return Outcome{}, fmt.Errorf("%s: %w", about.ObjectName(), err)
	}
	if m.options.Explain {
		m.options.Notes.Trace(about.Locate()+", status", request.Operation, result.Trace, nil)
	}
	ofStatus, err := newOutcome(about, result, failuresIn(result.Trace, rules, about, m.options.WarnOnFailure))
	if err != nil {
		return Outcome{}, err
	}
	outcome.Edits = append(outcome.Edits, ofStatus.Edits...)
	outcome.Failures = append(outcome.Failures, ofStatus.Failures...)
	outcome.warnings = append(outcome.warnings, ofStatus.warnings...)
	return outcome, nil
}
