package celpolicy

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// ConvertKyverno returns the rules for a MutatingPolicy or a NamespacedMutatingPolicy. A refusal sticks to the policy's field.
func ConvertKyverno(policy draft.Field, catalog *kubeschema.Catalog) draft.Policy {
	spec := policy.Get("spec")
	spec.Only(append(commonFields(), "autogen", "evaluation", "targetMatchConstraints", "webhookConfiguration")...)
	spec.Get("webhookConfiguration").Only("timeoutSeconds")
	s := readSource(kyverno, spec, catalog)
	converted := draft.Policy{
		Name:        policy.Get("metadata", "name").Text(),
		Description: policy.Get("metadata", "annotations", "policies.kyverno.io/description").Text(),
		Tool:        kyverno,
	}
	if policy.Get("kind").Text() == "NamespacedMutatingPolicy" {
		s.namespace = policy.Get("metadata", "namespace").Text()
		if !isPlainName(s.namespace) {
			policy.Get("metadata", "namespace").Refuse("the policy is for its own namespace, and does not say which that is", "add the namespace")
		}
	}
	mutatesExisting := readEvaluation(spec)
	controllers := s.readAutogen()

	converted.Rules = s.withAutogen(s.rules(nil), controllers)
	for i := range converted.Rules {
		made := &converted.Rules[i]
		made.Notes = append(made.Notes, s.requestNotes()...)
		if mutatesExisting {
			made.Existing = s.existing(*made)
		}
	}
	return converted
}

// readEvaluation reports whether the policy is also for the objects that exist.
func readEvaluation(spec draft.Field) (mutatesExisting bool) {
	evaluation := spec.Get("evaluation")
	evaluation.Only("admission", "background", "mutateExisting", "mode")
	for _, key := range []string{"admission", "background", "mutateExisting"} {
		evaluation.Get(key).Only("enabled")
	}
	if oneOf(evaluation.Get("mode"), "Kubernetes", "JSON") == "JSON" {
		evaluation.Get("mode").Refuse("a rule edits only objects of Kubernetes", "keep the policy in Kyverno")
	}
	if enabled := evaluation.Get("admission", "enabled"); !enabled.Bool(true) {
		enabled.Refuse("a rule always runs at admission too", "enable admission if that does no harm")
	}
	targets := spec.Get("targetMatchConstraints")
	targets.Only("resourceRules", "excludeResourceRules", "namespaceSelector", "objectSelector", "matchPolicy", "expression")
	if len(targets.Get("resourceRules").Items()) > 0 || targets.Get("expression").Text() != "" {
		targets.Refuse("the policy edits other objects than the one that is written, and a rule edits only that one",
			"write a rule for the target's kind, with existing and a lookup of the trigger")
	}
	return evaluation.Get("mutateExisting", "enabled").Bool(false)
}

// existing returns how far the reconciler must go to do what Kyverno does to the objects that exist.
func (s *source) existing(made draft.Rule) v1alpha1.Existing {
	kind := s.catalog.Kind(made.Kinds[0])
	editsTemplate := slices.ContainsFunc(made.Steps, func(step draft.Step) bool {
		return kind.HasPod && len(kind.PodPath) > 0 && step.Writes().Overlap(draft.Places{kind.PodPath})
	})
	if editsTemplate || len(made.Templates) > 0 {
		return v1alpha1.ExistingRollout
	}
	return v1alpha1.ExistingUpdate
}

// requestNotes tell of the parts of a request that Kyverno does not hand to a MutatingPolicy.
func (s *source) requestNotes() []string {
	var notes []string
	var trees []expr
	for _, e := range s.expressions() {
		trees = append(trees, e.tree)
	}
	all := celsyntax.List(trees...)
	if celsyntax.UsesAny(all, "oldObject") {
		notes = append(notes, "Kyverno 1.17 leaves oldObject null, even on an update. This rule sees the stored object.")
	}
	user := celsyntax.Path{Variable: "request", Keys: []string{"userInfo"}}
	if slices.ContainsFunc(celsyntax.Paths(all), user.Contains) {
		notes = append(notes, "Kyverno 1.17 leaves request.userInfo empty. This rule sees the user.")
	}
	return notes
}
