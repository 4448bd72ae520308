package validity

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"
)

// placement is the concern of tolerations, affinity and topology spread.
func placement() concern {
	weight := between(1, 100)
	return concern{
		reflect.TypeFor[corev1.Toleration](): {
			formats: tolerationFormats,
			checks:  []check{{run: tolerationIsCoherent}},
		},
		reflect.TypeFor[corev1.Taint](): {
			required: fields{"key", "effect"},
			formats:  formats{"key": qualifiedName, "value": labelValue},
		},
		reflect.TypeFor[corev1.NodeSelector]():     {required: fields{"nodeSelectorTerms"}},
		reflect.TypeFor[corev1.NodeSelectorTerm](): {checks: []check{{nodeFieldsAreNames, fields{"matchFields"}}}},
		reflect.TypeFor[corev1.NodeSelectorRequirement](): {
			required: fields{"key", "operator"},
			formats:  formats{"key": qualifiedName},
			checks:   []check{{run: valuesSuitOperator}},
		},
		reflect.TypeFor[corev1.NodeAffinity]():            {checks: []check{{run: requiredNodeLabelsAreValid}}},
		reflect.TypeFor[corev1.PreferredSchedulingTerm](): {required: fields{"weight"}, formats: formats{"weight": weight}},
		reflect.TypeFor[corev1.WeightedPodAffinityTerm](): {
			required: fields{"weight", "podAffinityTerm"},
			formats:  formats{"weight": weight},
		},
		reflect.TypeFor[corev1.PodAffinityTerm](): {
			required: fields{"topologyKey"},
			formats:  formats{"topologyKey": qualifiedName, "namespaces": dnsLabel},
		},
		reflect.TypeFor[corev1.TopologySpreadConstraint](): {
			required: fields{"maxSkew", "topologyKey", "whenUnsatisfiable"},
			formats:  formats{"maxSkew": positive, "minDomains": positive},
			checks:   []check{{run: minDomainsIsAHardLimit}},
		},
		podSpecModel: {checks: []check{{spreadConstraintsAreDistinct, fields{"topologySpreadConstraints"}}}},
	}
}

var tolerationFormats = formats{"key": qualifiedName, "value": labelValue}

func tolerationIsCoherent(toleration *value) {
	operator := toleration.get("operator")
	effect := toleration.get("effect")
	if operator.is(string(corev1.TolerationOpExists)) {
		toleration.get("value").forbid("must be empty with operator Exists", operator)
	} else {
		toleration.get("key").require("is required, unless operator is Exists", toleration)
	}
	if !effect.is(string(corev1.TaintEffectNoExecute)) {
		toleration.get("tolerationSeconds").forbid("needs effect NoExecute", effect)
	}
}

func nodeFieldsAreNames(term *value) {
	for _, requirement := range term.get("matchFields").items() {
		key := requirement.get("key")
		operator := requirement.get("operator")
		names := requirement.get("values").items()
		key.conform(oneOf("metadata.name"), key.node)
		operator.conform(oneOf("In", "NotIn"), operator.node)
		if len(names) != 1 {
			requirement.refuse("must have exactly one value")
		}
		for _, name := range names {
			name.conform(dnsSubdomain, name.node)
		}
	}
}

func requiredNodeLabelsAreValid(affinity *value) {
	for _, term := range affinity.get("requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms").items() {
		for _, values := range each(term.get("matchExpressions").items(), "values") {
			values.checkFormats(labelValue, nil)
		}
	}
}

func minDomainsIsAHardLimit(constraint *value) {
	if action := constraint.get("whenUnsatisfiable"); !action.is(string(corev1.DoNotSchedule)) {
		constraint.get("minDomains").forbid("needs whenUnsatisfiable DoNotSchedule", action)
	}
}

func spreadConstraintsAreDistinct(pod *value) {
	identity := func(constraint *value) string {
		return constraint.get("topologyKey").text() + " " + constraint.get("whenUnsatisfiable").text()
	}
	for _, pair := range repeats(pod.get("topologySpreadConstraints").items(), identity) {
		pair.second.refuse("another constraint has the same topologyKey and whenUnsatisfiable", pair.first)
	}
}
