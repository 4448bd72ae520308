package validity

import (
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

// labelKeys is the concern of matchLabelKeys and mismatchLabelKeys. For each of
// these keys that a new Pod has as a label, the API server adds a requirement to
// the selector beside them.
func labelKeys() concern {
	ofTerm := constraints{
		formats: formats{"matchLabelKeys": qualifiedName, "mismatchLabelKeys": qualifiedName},
		checks:  []check{{run: labelKeysExtendASelector}},
	}
	ofPodOrTemplate := constraints{checks: []check{{run: matchedKeysAreSelectedOnce}}}
	return concern{
		reflect.TypeFor[corev1.PodAffinityTerm]():          ofTerm,
		reflect.TypeFor[corev1.TopologySpreadConstraint](): ofTerm,
		reflect.TypeFor[corev1.Pod]():                      ofPodOrTemplate,
		podTemplateModel:                                   ofPodOrTemplate,
	}
}

func labelKeysExtendASelector(term *value) {
	selector := term.get("labelSelector")
	matched := term.get("matchLabelKeys").items()
	mismatched := term.get("mismatchLabelKeys").items()
	if !selector.present() {
		for _, key := range slices.Concat(matched, mismatched) {
			key.refuse("needs a labelSelector", selector)
		}
	}
	opposites := byText(mismatched)
	for _, key := range matched {
		if opposite := opposites[key.text()]; opposite != nil {
			key.refuse("is in mismatchLabelKeys too", opposite)
		}
	}
}

// controllerLabels are those that Pods get though their template lacks them.
var controllerLabels = []string{
	appsv1.DefaultDeploymentUniqueLabelKey, appsv1.ControllerRevisionHashLabelKey, batchv1.JobNameLabel, batchv1.ControllerUidLabel,
}

func matchedKeysAreSelectedOnce(pod *value) {
	spec := pod.get("spec")
	for _, term := range affinityTermsOf(spec) {
		selectsKeysOnce(pod, term)
	}
	for _, constraint := range spec.get("topologySpreadConstraints").items() {
		if pod.report.minor >= 34 {
			selectsKeysOnce(pod, constraint)
			continue
		}
		// An older API server adds no requirement here, and refuses the key all the same.
		for _, key := range constraint.get("matchLabelKeys").items() {
			if uses := usesOf(key, constraint.get("labelSelector")); uses != nil {
				key.refuse("is in labelSelector too", uses...)
			}
		}
	}
}

func affinityTermsOf(spec *value) []*value {
	if spec.node.Get("affinity") == nil {
		return nil
	}
	var terms []*value
	for _, key := range []string{"podAffinity", "podAntiAffinity"} {
		affinity := spec.get("affinity", key)
		terms = append(terms, affinity.get("requiredDuringSchedulingIgnoredDuringExecution").items()...)
		terms = append(terms, each(affinity.get("preferredDuringSchedulingIgnoredDuringExecution").items(), "podAffinityTerm")...)
	}
	return terms
}

func selectsKeysOnce(pod, term *value) {
	// The requirements are added when a Pod is created, so one that is updated has them already.
	gainsRequirements := !isPod(pod) || pod.report.isCreate()
	keys := term.get("matchLabelKeys").items()
	for i, key := range keys {
		uses := usesOf(key, term.get("labelSelector"))
		if len(uses) > 1 {
			key.refuse("is in labelSelector twice", uses...)
			continue
		}
		label := pod.get("metadata", "labels", key.text())
		comesFromController := !isPod(pod) && key.is(controllerLabels...)
		isAdded := gainsRequirements && (label.present() || comesFromController)
		if earlier := byText(keys[:i])[key.text()]; earlier != nil {
			uses = append(uses, earlier)
		}
		if isAdded && uses != nil {
			key.cannotWork("is a label of the pod, and in labelSelector too", append(uses, label)...)
		}
	}
}

// usesOf returns the parts of a selector that are about a key.
func usesOf(key, selector *value) []*value {
	var uses []*value
	if label := selector.get("matchLabels", key.text()); label.present() {
		uses = append(uses, label)
	}
	for _, other := range each(selector.get("matchExpressions").items(), "key") {
		if other.is(key.text()) {
			uses = append(uses, other)
		}
	}
	return uses
}
