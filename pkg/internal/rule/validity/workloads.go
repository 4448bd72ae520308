package validity

import (
	"reflect"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// workloads is the concern of the kinds that keep pods running.
func workloads() concern {
	hasSpec := constraints{required: fields{"spec"}}
	spec := func(own formats, more ...check) constraints {
		return constraints{
			required: fields{"selector", "template"},
			formats:  joinFormats(own, formats{"replicas": notNegative, "minReadySeconds": notNegative}),
			checks:   append(more, check{podsRunForEver, fields{"template"}}, check{selectorIsNotEmpty, fields{"selector"}}),
		}
	}
	return concern{
		reflect.TypeFor[appsv1.Deployment]():            hasSpec,
		reflect.TypeFor[appsv1.StatefulSet]():           hasSpec,
		reflect.TypeFor[appsv1.DaemonSet]():             hasSpec,
		reflect.TypeFor[appsv1.ReplicaSet]():            hasSpec,
		reflect.TypeFor[corev1.ReplicationController](): hasSpec,
		reflect.TypeFor[corev1.PodTemplate]():           {required: fields{"template"}},

		reflect.TypeFor[appsv1.DeploymentSpec](): spec(
			formats{"revisionHistoryLimit": notNegative, "progressDeadlineSeconds": positive},
			check{deadlineOutlastsReadiness, fields{"progressDeadlineSeconds", "minReadySeconds"}},
		),
		reflect.TypeFor[appsv1.StatefulSetSpec](): spec(
			formats{"serviceName": orEmpty(dnsLabel)},
			check{claimTemplatesAreVolumes, fields{"volumeClaimTemplates"}},
		),
		reflect.TypeFor[appsv1.DaemonSetSpec]():  spec(formats{"revisionHistoryLimit": notNegative}),
		reflect.TypeFor[appsv1.ReplicaSetSpec](): spec(nil),
		reflect.TypeFor[corev1.ReplicationControllerSpec](): {
			required:   fields{"template"},
			formats:    formats{"replicas": notNegative, "minReadySeconds": notNegative, "selector": labelValue},
			keyFormats: formats{"selector": qualifiedName},
			checks:     []check{{podsRunForEver, fields{"template"}}, {run: selectorCanBeDefaulted}},
		},

		reflect.TypeFor[appsv1.RollingUpdateDeployment](): {
			formats: formats{"maxSurge": numberOrPercent, "maxUnavailable": numberOrShare},
			checks:  []check{{run: rolloutCanProgress}},
		},
		reflect.TypeFor[appsv1.RollingUpdateDaemonSet](): {
			formats: formats{"maxSurge": numberOrShare, "maxUnavailable": numberOrShare},
			checks:  []check{{run: rolloutCanProgress}, {run: daemonsSurgeOrStop}},
		},
		reflect.TypeFor[appsv1.RollingUpdateStatefulSetStrategy](): {formats: formats{
			"partition":      notNegative,
			"maxUnavailable": numberOrShare,
		}},
		reflect.TypeFor[appsv1.StatefulSetOrdinals](): {formats: formats{"start": notNegative}},
	}
}

func podsRunForEver(spec *value) {
	pod := spec.get("template", "spec")
	if policy := pod.get("restartPolicy"); !policy.is(string(corev1.RestartPolicyAlways)) {
		policy.forbid("must be Always in this kind")
	}
	pod.get("activeDeadlineSeconds").forbid("cannot be set in this kind")
}

func selectorIsNotEmpty(spec *value) {
	if selector := spec.get("selector"); !selector.get("matchLabels").present() && !selector.get("matchExpressions").present() {
		selector.forbid("cannot be empty")
	}
}

func selectorCanBeDefaulted(spec *value) {
	if !spec.get("template", "metadata", "labels").present() {
		spec.get("selector").require("is required, unless the template has labels")
	}
}

func deadlineOutlastsReadiness(spec *value) {
	deadline := spec.get("progressDeadlineSeconds")
	ready := spec.get("minReadySeconds")
	if deadline.integer() <= ready.integer() {
		deadline.refuse("must be more than minReadySeconds", ready)
	}
}

func claimTemplatesAreVolumes(spec *value) {
	pod := spec.get("template", "spec")
	for _, name := range claimTemplateNames(pod) {
		name.require(isRequired, name.parent.parent)
		name.conform(dnsLabel, name.node)
	}
	usedVolumesExist(pod)
}

func rolloutCanProgress(strategy *value) {
	surge := strategy.get("maxSurge")
	unavailable := strategy.get("maxUnavailable")
	if amount(surge.node) == 0 && amount(unavailable.node) == 0 {
		unavailable.refuse("cannot be 0 while maxSurge is", surge)
	}
}

func daemonsSurgeOrStop(strategy *value) {
	surge := strategy.get("maxSurge")
	unavailable := strategy.get("maxUnavailable")
	if amount(surge.node) != 0 && amount(unavailable.node) != 0 {
		surge.refuse("must be 0, unless maxUnavailable is", unavailable)
	}
}
