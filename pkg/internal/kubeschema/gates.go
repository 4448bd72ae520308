package kubeschema

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"
)

// A gatedField is in a cluster's OpenAPI even while its feature gate is off. The
// API server then drops it after admission, and refuses the object if what is left
// is incomplete.
type gatedField struct {
	gate, field string
	// values is set if the gate holds back only these values, and not the whole field.
	values []string
}

// gatedFields is keyed by the name of an OpenAPI model. It covers pods, workloads,
// Services, volumes and autoscalers, and the gates that can be off in 1.30 or later.
var gatedFields = map[string][]gatedField{
	"io.k8s.api.core.v1.PodSpec": {
		{gate: "DynamicResourceAllocation", field: "resourceClaims"},
		{gate: "EvictionRequestAPI", field: "evictionResponders"},
		{gate: "GenericWorkload", field: "schedulingGroup"},
		{gate: "HostnameOverride", field: "hostnameOverride"},
		{gate: "PodLevelResources", field: "resources"},
		{gate: "UserNamespacesSupport", field: "hostUsers"},
	},
	"io.k8s.api.core.v1.PodSecurityContext": {
		{gate: "AppArmorFields", field: "appArmorProfile"},
		{gate: "SELinuxChangePolicy", field: "seLinuxChangePolicy"},
		{gate: "SELinuxMount", field: "seLinuxChangePolicy", values: []string{"MountOption"}},
		{gate: "SupplementalGroupsPolicy", field: "supplementalGroupsPolicy"},
	},
	"io.k8s.api.core.v1.PodAffinityTerm": {
		{gate: "MatchLabelKeysInPodAffinity", field: "matchLabelKeys"},
		{gate: "MatchLabelKeysInPodAffinity", field: "mismatchLabelKeys"},
	},
	"io.k8s.api.core.v1.TopologySpreadConstraint": {
		{gate: "MatchLabelKeysInPodTopologySpread", field: "matchLabelKeys"},
		{gate: "NodeInclusionPolicyInPodTopologySpread", field: "nodeAffinityPolicy"},
		{gate: "NodeInclusionPolicyInPodTopologySpread", field: "nodeTaintsPolicy"},
	},
	"io.k8s.api.core.v1.Toleration": {{gate: "TaintTolerationComparisonOperators", field: "operator", values: []string{"Gt", "Lt"}}},

	"io.k8s.api.core.v1.Container": {
		{gate: "ContainerRestartRules", field: "restartPolicy", values: []string{"Never", "OnFailure"}},
		{gate: "ContainerRestartRules", field: "restartPolicyRules"},
		{gate: "InPlacePodVerticalScaling", field: "resizePolicy"},
		{gate: "SidecarContainers", field: "restartPolicy"},
	},
	"io.k8s.api.core.v1.ContainerRestartRule": {
		{gate: "RestartAllContainersOnContainerExits", field: "action", values: []string{"RestartAllContainers"}},
	},
	"io.k8s.api.core.v1.SecurityContext": {
		{gate: "AppArmorFields", field: "appArmorProfile"},
		{gate: "ProcMountType", field: "procMount", values: []string{"Unmasked"}},
	},
	"io.k8s.api.core.v1.EnvVarSource":         {{gate: "EnvFiles", field: "fileKeyRef"}},
	"io.k8s.api.core.v1.GRPCAction":           {{gate: "GRPCContainerProbeTLS", field: "mode"}},
	"io.k8s.api.core.v1.HTTPGetAction":        {{gate: "H2CContainerProbe", field: "protocol"}},
	"io.k8s.api.core.v1.Lifecycle":            {{gate: "ContainerStopSignals", field: "stopSignal"}},
	"io.k8s.api.core.v1.LifecycleHandler":     {{gate: "PodLifecycleSleepAction", field: "sleep"}},
	"io.k8s.api.core.v1.ResourceRequirements": {{gate: "DynamicResourceAllocation", field: "claims"}},
	"io.k8s.api.core.v1.VolumeMount": {
		{gate: "RecursiveReadOnlyMounts", field: "recursiveReadOnly"},
		{gate: "VolumeBindMountOptions", field: "bindMountOptions"},
	},

	"io.k8s.api.core.v1.Volume": {{gate: "ImageVolume", field: "image"}},
	"io.k8s.api.core.v1.VolumeProjection": {
		{gate: "ClusterTrustBundleProjection", field: "clusterTrustBundle"},
		{gate: "PodCertificateRequest", field: "podCertificate"},
	},
	"io.k8s.api.core.v1.EmptyDirVolumeSource":          {{gate: "EmptyDirVolumeMode", field: "mode"}},
	"io.k8s.api.core.v1.ConfigMapVolumeSource":         {{gate: "AtomicWriteVolumeUserFields", field: "defaultUser"}},
	"io.k8s.api.core.v1.DownwardAPIVolumeSource":       {{gate: "AtomicWriteVolumeUserFields", field: "defaultUser"}},
	"io.k8s.api.core.v1.ProjectedVolumeSource":         {{gate: "AtomicWriteVolumeUserFields", field: "defaultUser"}},
	"io.k8s.api.core.v1.SecretVolumeSource":            {{gate: "AtomicWriteVolumeUserFields", field: "defaultUser"}},
	"io.k8s.api.core.v1.ClusterTrustBundleProjection":  {{gate: "AtomicWriteVolumeUserFields", field: "user"}},
	"io.k8s.api.core.v1.DownwardAPIVolumeFile":         {{gate: "AtomicWriteVolumeUserFields", field: "user"}},
	"io.k8s.api.core.v1.KeyToPath":                     {{gate: "AtomicWriteVolumeUserFields", field: "user"}},
	"io.k8s.api.core.v1.PodCertificateProjection":      {{gate: "AtomicWriteVolumeUserFields", field: "user"}},
	"io.k8s.api.core.v1.ServiceAccountTokenProjection": {{gate: "AtomicWriteVolumeUserFields", field: "user"}},

	"io.k8s.api.core.v1.PersistentVolumeSpec":      {{gate: "VolumeAttributesClass", field: "volumeAttributesClassName"}},
	"io.k8s.api.core.v1.PersistentVolumeClaimSpec": {{gate: "VolumeAttributesClass", field: "volumeAttributesClassName"}},
	"io.k8s.api.core.v1.TypedObjectReference":      {{gate: "CrossNamespaceVolumeDataSource", field: "namespace"}},
	"io.k8s.api.core.v1.ServiceSpec": {
		{gate: "ServiceTrafficDistribution", field: "trafficDistribution"},
		{gate: "PreferSameTrafficDistribution", field: "trafficDistribution", values: []string{"PreferSameNode", "PreferSameZone"}},
	},

	"io.k8s.api.apps.v1.StatefulSetSpec": {
		{gate: "StatefulSetAutoDeletePVC", field: "persistentVolumeClaimRetentionPolicy"},
		{gate: "StatefulSetStartOrdinal", field: "ordinals"},
	},
	"io.k8s.api.apps.v1.StatefulSetUpdateStrategy":        {{gate: "StatefulSetRecreateStrategy", field: "type", values: []string{"Recreate"}}},
	"io.k8s.api.apps.v1.RollingUpdateStatefulSetStrategy": {{gate: "MaxUnavailableStatefulSet", field: "maxUnavailable"}},
	"io.k8s.api.batch.v1.JobSpec": {
		{gate: "JobBackoffLimitPerIndex", field: "backoffLimitPerIndex"},
		{gate: "JobBackoffLimitPerIndex", field: "maxFailedIndexes"},
		{gate: "JobManagedBy", field: "managedBy"},
		{gate: "JobPodFailurePolicy", field: "podFailurePolicy"},
		{gate: "JobPodReplacementPolicy", field: "podReplacementPolicy"},
		{gate: "JobSuccessPolicy", field: "successPolicy"},
		{gate: "WorkloadWithJob", field: "scheduling"},
	},
	"io.k8s.api.autoscaling.v1.HorizontalPodAutoscalerSpec": {{gate: "HPAScaleToZero", field: "minReplicas", values: []string{"0"}}},
	"io.k8s.api.autoscaling.v2.HorizontalPodAutoscalerSpec": {{gate: "HPAScaleToZero", field: "minReplicas", values: []string{"0"}}},
	"io.k8s.api.autoscaling.v2.HPAScalingRules":             {{gate: "HPAConfigurableTolerance", field: "tolerance"}},
	"io.k8s.api.policy.v1.PodDisruptionBudgetSpec":          {{gate: "PDBUnhealthyPodEvictionPolicy", field: "unhealthyPodEvictionPolicy"}},
}

// onByDefaultSince has the minor version since which a gate of gatedFields has been
// on by default, counting from OldestKnownMinor. A gate that it lacks is off in every
// known release. The defaults are in pkg/features/kube_features.go of Kubernetes.
var onByDefaultSince = map[string]int{
	"AppArmorFields":                         34,
	"DynamicResourceAllocation":              34,
	"InPlacePodVerticalScaling":              34,
	"JobBackoffLimitPerIndex":                34,
	"JobManagedBy":                           34,
	"JobPodFailurePolicy":                    34,
	"JobPodReplacementPolicy":                34,
	"JobSuccessPolicy":                       34,
	"MatchLabelKeysInPodAffinity":            34,
	"MatchLabelKeysInPodTopologySpread":      34,
	"NodeInclusionPolicyInPodTopologySpread": 34,
	"PDBUnhealthyPodEvictionPolicy":          34,
	"PodLevelResources":                      34,
	"PodLifecycleSleepAction":                34,
	"PreferSameTrafficDistribution":          34,
	"ProcMountType":                          34,
	"RecursiveReadOnlyMounts":                34,
	"SELinuxChangePolicy":                    34,
	"ServiceTrafficDistribution":             34,
	"SidecarContainers":                      34,
	"StatefulSetAutoDeletePVC":               34,
	"StatefulSetStartOrdinal":                34,
	"SupplementalGroupsPolicy":               34,
	"UserNamespacesSupport":                  34,
	"VolumeAttributesClass":                  34,

	"ContainerRestartRules":    35,
	"EnvFiles":                 35,
	"HPAConfigurableTolerance": 35,
	"HostnameOverride":         35,
	"ImageVolume":              35,

	"RestartAllContainersOnContainerExits": 36,

	"ClusterTrustBundleProjection": 37,
	"HPAScaleToZero":               37,
	"PodCertificateRequest":        37,
	"SELinuxMount":                 37,
	// This gate was on in 1.35.0, but is off again in 1.36.
	"MaxUnavailableStatefulSet": 37,
}

func isOnByDefault(gate string, minor int) bool {
	since, known := onByDefaultSince[gate]
	return known && minor >= since
}

// markGated marks what the disabled gates hold back in a Struct that is still being built.
func (t *Type) markGated(model string, disabled sets.Set[string]) {
	for _, gated := range gatedFields[model] {
		field := t.Fields[gated.field]
		if field == nil || !disabled.Has(gated.gate) {
			continue
		}
		cause := fmt.Sprintf("its feature gate %s is off", gated.gate)
		if gated.values == nil {
			t.markUnavailable(gated.field, fmt.Sprintf("this cluster lacks the field %q: %s", gated.field, cause))
			continue
		}
		t.setFieldType(gated.field, field.Type.with(func(scalar *Type) {
			for _, value := range gated.values {
				scalar.markUnavailable(value, fmt.Sprintf("this cluster lacks the value %q: %s", value, cause))
			}
		}))
	}
}
