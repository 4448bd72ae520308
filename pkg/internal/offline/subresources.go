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

// A manifest can have parts that a cluster takes only through a subresource, once the object is stored.
var laterParts = []struct {
	subresource kubeschema.Subresource
	keys        []string
}{
	{kubeschema.EphemeralSubresource, []string{"spec", kubeschema.EphemeralContainers}},
	{kubeschema.StatusSubresource, []string{"status"}},
}

// addSubresourceEdits sends each such part to its subresource, if some rule is for that.
func (m *Mutator) addSubresourceEdits(
	ctx context.Context, webhook *engine.Engine, rules *rule.Set, first *admissionv1.AdmissionRequest, about subject, outcome Outcome,
) (Outcome, error) {
	for _, part := range laterParts {
		forPart := rules.ForSubresource(part.subresource)
		if forPart == nil || !forPart.Covers(groupKindOf(first)) {
			continue
		}
		value := about.Value.Get(part.keys...)
		isEmpty := len(value.Members()) == 0 && len(value.Items()) == 0
		// An update that adds ephemeral containers has gone to their subresource already.
		isDone := part.subresource == kubeschema.EphemeralSubresource && first.Operation == admissionv1.Update
		if isEmpty || isDone || outcome.Denied() {
			continue
		}
		object, err := jsontree.Apply(about.Value, outcome.Edits...)
		if err != nil {
			return Outcome{}, err
		}
		object = withNamespace(object, first.Namespace)
		request := *first
		request.Operation = admissionv1.Update
		request.SubResource = string(part.subresource)
		request.RequestSubResource = request.SubResource
		request.Object.Raw = object.JSON()
		if first.Operation == admissionv1.Create {
			request.OldObject.Raw = object.Put(part.keys, nil).JSON()
		}
		if outcome, err = m.addEditsOf(ctx, webhook, rules, &request, about, outcome); err != nil {
			return Outcome{}, err
		}
	}
	return outcome, nil
}

func (m *Mutator) addEditsOf(
	ctx context.Context, webhook *engine.Engine, rules *rule.Set, request *admissionv1.AdmissionRequest, about subject, outcome Outcome,
) (Outcome, error) {
	result, err := webhook.Mutate(ctx, request)
	if err != nil {
		return Outcome{}, fmt.Errorf("%s: %w", about.ObjectName(), err)
	}
	if m.options.Explain {
		m.options.Notes.Trace(about.Locate()+", "+request.SubResource, request.Operation, result.Trace, nil)
	}
	later, err := newOutcome(about, result, failuresIn(result.Trace, rules, about, m.options.WarnOnFailure))
	if err != nil {
		return Outcome{}, err
	}
	outcome.Edits = append(outcome.Edits, later.Edits...)
	outcome.Failures = append(outcome.Failures, later.Failures...)
	outcome.warnings = append(outcome.warnings, later.warnings...)
	return outcome, nil
}

// boundPods finds the Pod of a Binding among the objects. Unlike a lookup, it does not remark on one that is absent.
type boundPods struct{ *fileObjects }

// Get implements engine.Objects.
func (p boundPods) Get(ctx context.Context, key engine.ObjectKey) ([]byte, error) {
	if err := p.learnInputs(kubeschema.PodKind); err != nil {
		return nil, err
	}
	if p.find(objectID{kind: kubeschema.PodKind, namespace: key.Namespace, name: key.Name}) == nil {
		return nil, nil
	}
	return p.fileObjects.Get(ctx, key)
}
