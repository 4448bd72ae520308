package validity

import (
	"reflect"
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
)

// scaling is the concern of autoscalers, disruption budgets and limit ranges.
func scaling() concern {
	autoscaler := constraints{
		required: fields{"scaleTargetRef", "maxReplicas"},
		formats:  formats{"minReplicas": notNegative, "maxReplicas": positive, "targetCPUUtilizationPercentage": positive},
		checks:   []check{{run: replicaBoundsAreInOrder}, {scaleTargetHasAGroup, fields{"scaleTargetRef"}}},
	}
	reference := constraints{
		required: fields{"kind", "name"},
		formats:  formats{"kind": pathSegment, "name": pathSegment},
		checks:   []check{{referredVersionIsValid, fields{"apiVersion"}}},
	}
	return concern{
		reflect.TypeFor[autoscalingv1.HorizontalPodAutoscalerSpec](): autoscaler,
		reflect.TypeFor[autoscalingv2.HorizontalPodAutoscalerSpec](): autoscaler,
		reflect.TypeFor[autoscalingv2.HPAScalingRules](): {
			formats: formats{"stabilizationWindowSeconds": between(0, 3600), "tolerance": notNegativeQuantity},
			checks:  []check{{policiesAreNotEmptied, fields{"policies"}}},
		},
		reflect.TypeFor[autoscalingv1.CrossVersionObjectReference](): reference,
		reflect.TypeFor[autoscalingv2.CrossVersionObjectReference](): reference,
		reflect.TypeFor[autoscalingv2.HPAScalingPolicy](): {
			required: fields{"type", "value", "periodSeconds"},
			formats:  formats{"value": positive, "periodSeconds": between(1, 1800)},
		},
		reflect.TypeFor[corev1.LimitRangeItem](): {required: fields{"type"}, checks: []check{{run: limitsAreInOrder}}},
		reflect.TypeFor[policyv1.PodDisruptionBudgetSpec](): {formats: formats{
			"minAvailable":   numberOrShare,
			"maxUnavailable": numberOrShare,
		}},
	}
}

func replicaBoundsAreInOrder(spec *value) {
	least := spec.get("minReplicas")
	most := spec.get("maxReplicas")
	if least.integer() > most.integer() {
		least.refuse("cannot be more than maxReplicas", most)
	}
	// A feature gate allows 0, but only on metrics that do not come from the pods.
	if least.is("0") {
		kinds := byText(each(spec.get("metrics").items(), "type"))
		if kinds["Object"] == nil && kinds["External"] == nil {
			least.refuse("must be at least 1")
		}
	}
}

func referredVersionIsValid(reference *value) {
	if version := reference.get("apiVersion"); reference.report.minor >= 34 && strings.Count(version.text(), "/") > 1 {
		version.refuse("want a group and a version, such as apps/v1")
	}
}

func scaleTargetHasAGroup(spec *value) {
	version := spec.get("scaleTargetRef", "apiVersion")
	kind := spec.get("scaleTargetRef", "kind")
	group, _, hasSlash := strings.Cut(version.text(), "/")
	if spec.report.minor >= 34 && (!hasSlash || group == "") && !kind.is("ReplicationController") {
		version.refuse("must have a group, as apps/v1 does", kind)
	}
}

// policiesAreNotEmptied looks at the list as it is written, since the API server
// fills in the policies of an absent list and not those of an empty one.
func policiesAreNotEmptied(rules *value) {
	if list := rules.node.Get("policies"); !list.IsNull() && len(list.Items()) == 0 {
		rules.get("policies").refuse("cannot be empty")
	}
}

func limitsAreInOrder(limit *value) {
	rising := []string{"min", "defaultRequest", "default", "max"}
	for i, key := range rising {
		for _, lower := range limit.get(key).entries() {
			for _, above := range rising[i+1:] {
				if upper := limit.get(above, lower.key); upper.present() && lower.quantity().Cmp(*upper.quantity()) > 0 {
					lower.refuse("cannot be more than "+above, upper)
				}
			}
		}
	}
}
