package validity

import (
	"reflect"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	policyv1 "k8s.io/api/policy/v1"
)

// scaling is the concern of autoscalers and disruption budgets.
func scaling() concern {
	autoscaler := constraints{
		required: fields{"scaleTargetRef", "maxReplicas"},
		formats:  formats{"minReplicas": notNegative, "maxReplicas": positive, "targetCPUUtilizationPercentage": positive},
		checks:   []check{{run: replicaBoundsAreInOrder}},
	}
	return concern{
		reflect.TypeFor[autoscalingv1.HorizontalPodAutoscalerSpec](): autoscaler,
		reflect.TypeFor[autoscalingv2.HorizontalPodAutoscalerSpec](): autoscaler,
		reflect.TypeFor[autoscalingv2.HPAScalingRules]():             {formats: formats{"stabilizationWindowSeconds": between(0, 3600)}},
		reflect.TypeFor[autoscalingv2.HPAScalingPolicy](): {
			required: fields{"type", "value", "periodSeconds"},
			formats:  formats{"value": positive, "periodSeconds": between(1, 1800)},
		},
		reflect.TypeFor[policyv1.PodDisruptionBudgetSpec](): {formats: formats{"minAvailable": numberOrShare, "maxUnavailable": numberOrShare}},
	}
}

func replicaBoundsAreInOrder(spec *value) {
	least, most := spec.get("minReplicas"), spec.get("maxReplicas")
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
