package lint

import (
	"slices"
	"strconv"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// reach is a place in the object that a part of a rule reads or writes.
type reach struct {
	// at is the place in the rule.
	at   jsontree.Pointer
	path fieldpath.Path
}

// unreachable warns of each step that works where no admission request can make a change.
func unreachable(r *rule.Rule) []rule.Problem {
	var warnings []rule.Problem
	for _, kind := range r.Kinds {
		plan := planOf(r, kind)
		for i, step := range plan.Steps {
			for _, place := range reachesOf(step, stepPointer(i)) {
				if reason := whyUnreachable(r, plan, place.path.MapKeys()); reason != "" {
					warnings = append(warnings, r.Definition.Problem(place.at, reason))
					break
				}
			}
		}
	}
	return warnings
}

// reachesOf lists a step's places, each before those below it.
func reachesOf(step *rule.Step, at jsontree.Pointer) []reach {
	self := step.Paths[0].Path.Join(step.Each...)
	reaches := []reach{{slices.Concat(at, []string{"each"}), self}}
	for i, path := range step.Remove {
		reaches = append(reaches, reach{slices.Concat(at, []string{"remove", strconv.Itoa(i)}), self.Join(path...)})
	}
	if step.Fragment != nil {
		top := write{at: slices.Concat(at, []string{verb(step)}), path: self, value: step.Fragment}
		for _, w := range top.collect(nil) {
			reaches = append(reaches, reach{w.at, w.path})
		}
	}
	return reaches
}

func whyUnreachable(r *rule.Rule, plan *rule.Plan, keys []string) string {
	keepsStatus := func(operation v1alpha1.Operation) bool {
		return !plan.Kind.DiscardsStatus(plan.Version, admissionv1.Operation(operation))
	}
	switch {
	case plan.Kind.IsEphemeralContainers(keys):
		return "this can have no effect: ephemeral containers change only through a subresource, which rules do not see"
	case len(keys) > 0 && keys[0] == "status" && !slices.ContainsFunc(r.Match.Operations, keepsStatus):
		return "this can have no effect: the API server discards the status that comes with an object"
	default:
		return ""
	}
}
