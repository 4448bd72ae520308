package lint

import (
	"slices"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// unreachable warns of each step that works where no admission request can make a change.
func unreachable(r *rule.Rule) []rule.Problem {
	var warnings []rule.Problem
	for _, kind := range r.Kinds {
		plan := planOf(r, kind)
		for i := range plan.Steps {
			if at, reason := firstUnreachable(r, plan, i); reason != "" {
				warnings = append(warnings, r.Definition.Problem(at, reason))
			}
		}
	}
	return warnings
}

// firstUnreachable returns the outermost place of a step that can have no effect, and why. The reason is "" if there is none.
func firstUnreachable(r *rule.Rule, plan *rule.Plan, stepIndex int) (at jsontree.Pointer, reason string) {
	step := plan.Steps[stepIndex]
	if step.Target == v1alpha1.TargetContainers {
		return firstForbiddenInEphemeral(step)
	}
	if reason := whyUnreachable(r, plan, step.SelfPath(step.Paths[0]).MapKeys()); reason != "" {
		return append(stepPointer(stepIndex), "each"), reason
	}
	for _, top := range step.Writes {
		for w := range top.All() {
			if reason := whyUnreachable(r, plan, w.Path().MapKeys()); reason != "" {
				return w.At(), reason
			}
		}
	}
	return nil, ""
}

// firstForbiddenInEphemeral looks only at a step that is for no other containers. In one
// that is for others too, it is right that ephemeral containers get only what they can have.
func firstForbiddenInEphemeral(step *rule.Step) (at jsontree.Pointer, reason string) {
	if !step.SelectsOnlyEphemeral() {
		return nil, ""
	}
	container := len(step.Paths[0].Path)
	for _, top := range step.Writes {
		for w := range top.All() {
			keys := w.Path()[container:].MapKeys()
			removesContainer := len(keys) == 0 && step.Action == rule.ActionRemove
			if removesContainer || len(keys) > 0 && !kubeschema.CanChangeInEphemeral(keys[0]) {
				return w.At(), "this can have no effect: it is not among the fields that a rule can change in an ephemeral container"
			}
		}
	}
	return nil, ""
}

func whyUnreachable(r *rule.Rule, plan *rule.Plan, keys []string) string {
	keepsStatus := func(operation v1alpha1.Operation) bool {
		return !plan.Kind.DiscardsStatus(plan.Version, admissionv1.Operation(operation))
	}
	switch {
	case plan.Kind.IsEphemeralContainers(keys):
		return "this can have no effect: ephemeral containers are reached only by target: Containers, with the type Ephemeral"
	case len(keys) > 0 && keys[0] == "status" && !slices.ContainsFunc(r.Match.Operations, keepsStatus):
		return "this can have no effect: the API server discards the status that comes with an object; set match.subresources to [status]"
	default:
		return ""
	}
}
