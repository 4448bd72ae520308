package validity

import (
	"math"
	"reflect"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func pods() concern {
	ofPodOrTemplate := constraints{required: fields{"spec"}}
	return concern{
		reflect.TypeFor[corev1.Pod](): ofPodOrTemplate,
		podTemplateModel:              ofPodOrTemplate,
		podSpecModel: {
			required: fields{"containers"},
			formats: formats{
				"activeDeadlineSeconds": between(1, math.MaxInt32),
				"hostname":              dnsLabel,
				"subdomain":             dnsLabel,
				"nodeName":              dnsSubdomain,
				"priorityClassName":     dnsSubdomain,
				"runtimeClassName":      dnsSubdomain,
				"serviceAccount":        dnsSubdomain,
				"serviceAccountName":    dnsSubdomain,
			},
			checks: []check{
				{noEphemeralContainers, fields{kubeschema.EphemeralContainers}},
				{priorityComesFromItsClass, fields{"priority", "preemptionPolicy"}},
				{overheadComesFromItsClass, fields{"overhead"}},
				{gatedPodsHaveNoNode, fields{"nodeName", "schedulingGates"}},
				distinct("schedulingGates", "name"),
			},
		},
		reflect.TypeFor[corev1.PodReadinessGate](): {
			required: fields{"conditionType"},
			formats:  formats{"conditionType": qualifiedName},
		},
		reflect.TypeFor[corev1.PodSchedulingGate](): {required: fields{"name"}, formats: formats{"name": qualifiedName}},
	}
}

// containersOf returns all of a pod's containers, in the order that they start.
func containersOf(pod *value) []*value {
	var containers []*value
	for _, list := range kubeschema.ContainerLists {
		containers = append(containers, pod.get(list).items()...)
	}
	return containers
}

// isPod reports whether the value is in a Pod, and not in a pod template.
func isPod(pod *value) bool { return pod.report.kind.GroupKind == kubeschema.PodKind }

// noEphemeralContainers is about a list that rules bring. One that was sent has this problem already, which does not count.
func noEphemeralContainers(pod *value) {
	if containers := pod.get(kubeschema.EphemeralContainers); containers.changed() {
		containers.forbid("can be added only through the ephemeralcontainers subresource")
	}
}

// priorityComesFromItsClass stands for the Priority admission plugin, which runs
// again after a webhook and refuses a Pod whose values are not those of its class.
func priorityComesFromItsClass(pod *value) {
	class := pod.get("priorityClassName")
	valuesWithoutClass := map[string]string{"priority": "0", "preemptionPolicy": string(corev1.PreemptLowerPriority)}
	for key, withoutClass := range valuesWithoutClass {
		field := pod.get(key)
		if pod.node.Get(key).IsNull() || !field.changed() {
			continue
		}
		// The right value is known in two cases. Without a class, it is fixed. And a Pod that
		// keeps its class came with the right value, so the edit has made it wrong. Nothing
		// is known of a template's class, or of one that a rule has set.
		differsWithoutClass := class.blank() && !field.is(withoutClass)
		differsFromClass := isPod(pod) && class.present() && !class.changed()
		if differsWithoutClass || differsFromClass {
			field.refuse("comes from the PriorityClass; set priorityClassName instead")
		}
	}
}

// overheadComesFromItsClass stands for the RuntimeClass admission plugin in the same way.
func overheadComesFromItsClass(pod *value) {
	overhead := pod.get("overhead")
	class := pod.get("runtimeClassName")
	podKeepsClass := isPod(pod) && !class.changed()
	if overhead.changed() && (class.blank() || podKeepsClass) {
		overhead.forbid("comes from the RuntimeClass; set runtimeClassName instead")
	}
}

func gatedPodsHaveNoNode(pod *value) {
	if gates := pod.get("schedulingGates"); gates.present() {
		pod.get("nodeName").forbid("cannot be set while there are scheduling gates", gates)
	}
}
