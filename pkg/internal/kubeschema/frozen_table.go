package kubeschema

import (
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// freezes maps paths of keys, which pass through lists, to their policies.
type freezes map[string]Freeze

var (
	frozen  = Freeze{Policy: Frozen}
	mutable = Freeze{Policy: Mutable}
	setOnce = Freeze{Policy: SetOnce}

	whileImmutable    = frozenWhile(Condition{Path: []string{"immutable"}, Value: "true"}, Mutable)
	whileLoadBalancer = frozenWhile(Condition{Path: []string{"spec", "type"}, Value: "LoadBalancer"}, Mutable)
	whileClusterIP    = frozenWhile(Condition{Path: []string{"spec", "type"}, Value: "ExternalName", Not: true}, Mutable)
	// A claim's storageClassName can be set once. But a claim that has the older
	// annotation has a class already, and then the field cannot be set at all.
	onceClassIsSet = frozenWhile(Condition{Path: []string{"metadata", "annotations", corev1.BetaStorageClassAnnotation}, Not: true}, SetOnce)

	frozenSelector = freezes{"spec.selector": frozen}
	frozenRoleRef  = freezes{"roleRef": frozen}
)

func frozenWhile(condition Condition, otherwise Policy) Freeze {
	return Freeze{Policy: Frozen, While: &condition, Otherwise: otherwise}
}

// frozenByKind has the immutable fields of each kind. For a few, the API server's
// answer depends on more than the table can say, and they are listed as frozen to be
// safe: the placement of a gated Pod or a suspended Job, the size and attributes of
// a claim, and the second IP family of a Service or its range.
var frozenByKind = map[GroupKind]freezes{
	PodKind: {
		"spec":                               frozen,
		"spec.containers.image":              {Policy: IfRequested},
		"spec.initContainers.image":          {Policy: IfRequested},
		"spec.activeDeadlineSeconds":         {Policy: SetOrLower},
		"spec.tolerations":                   {Policy: AddOnly},
		"spec.tolerations.tolerationSeconds": mutable,
		"spec.schedulingGates":               {Policy: RemoveOnly},

		`metadata.annotations["container.apparmor.security.beta.kubernetes.io/*"]`: frozen,
		`metadata.annotations["kubernetes.io/config.mirror"]`:                      frozen,
	},
	JobKind: {
		"spec.template": frozen, "spec.selector": frozen, "spec.completions": frozen, "spec.completionMode": frozen,
		"spec.podFailurePolicy": frozen, "spec.successPolicy": frozen, "spec.backoffLimitPerIndex": frozen, "spec.managedBy": frozen,
	},
	statefulSet: {
		"spec.selector": frozen, "spec.serviceName": frozen, "spec.volumeClaimTemplates": frozen, "spec.podManagementPolicy": frozen,
		"spec.revisionHistoryLimit": {Policy: Frozen, mutableSince: 32},
	},
	deployment: frozenSelector,
	daemonSet:  frozenSelector,
	replicaSet: frozenSelector,

	{Kind: "ConfigMap"}: {"data": whileImmutable, "binaryData": whileImmutable, "immutable": whileImmutable},
	{Kind: "Secret"}:    {"data": whileImmutable, "stringData": whileImmutable, "immutable": whileImmutable, "type": frozen},
	{Kind: "Service"}: {
		"spec.clusterIP": whileClusterIP, "spec.clusterIPs": whileClusterIP, "spec.ipFamilies": whileClusterIP,
		"spec.loadBalancerClass": whileLoadBalancer, "spec.healthCheckNodePort": whileLoadBalancer,
	},
	{Kind: "PersistentVolumeClaim"}: {
		"spec": frozen, "spec.volumeName": setOnce, "spec.storageClassName": onceClassIsSet,
		`metadata.annotations["volume.beta.kubernetes.io/storage-class"]`: frozen,
	},
	{Kind: "PersistentVolume"}: persistentVolumeFreezes(),
	{Kind: "ResourceQuota"}:    {"spec.scopes": frozen},
	{Kind: "Node"}:             {"spec.podCIDR": setOnce, "spec.podCIDRs": setOnce, "spec.providerID": setOnce, "spec.externalID": frozen},

	{Group: "storage.k8s.io", Kind: "StorageClass"}: {
		"provisioner": frozen, "parameters": frozen, "reclaimPolicy": frozen, "volumeBindingMode": frozen,
	},
	{Group: "storage.k8s.io", Kind: "CSIDriver"}:                        {"spec.attachRequired": frozen, "spec.volumeLifecycleModes": frozen},
	{Group: "storage.k8s.io", Kind: "CSIStorageCapacity"}:               {"storageClassName": frozen, "nodeTopology": frozen},
	{Group: "storage.k8s.io", Kind: "VolumeAttributesClass"}:            {"driverName": frozen, "parameters": frozen},
	{Group: "storage.k8s.io", Kind: "VolumeAttachment"}:                 {"spec": frozen},
	{Group: "resource.k8s.io", Kind: "ResourceClaim"}:                   {"spec": frozen},
	{Group: "resource.k8s.io", Kind: "ResourceClaimTemplate"}:           {"spec": frozen},
	{Group: "apps", Kind: "ControllerRevision"}:                         {"data": frozen},
	{Group: "rbac.authorization.k8s.io", Kind: "RoleBinding"}:           frozenRoleRef,
	{Group: "rbac.authorization.k8s.io", Kind: "ClusterRoleBinding"}:    frozenRoleRef,
	{Group: "scheduling.k8s.io", Kind: "PriorityClass"}:                 {"value": frozen, "preemptionPolicy": frozen},
	{Group: "node.k8s.io", Kind: "RuntimeClass"}:                        {"handler": frozen},
	{Group: "networking.k8s.io", Kind: "IngressClass"}:                  {"spec.controller": frozen},
	{Group: "discovery.k8s.io", Kind: "EndpointSlice"}:                  {"addressType": frozen},
	{Group: "storage.k8s.io", Kind: "CSINode"}:                          {"spec.drivers": {Policy: AddOnly}},
	{Group: "resource.k8s.io", Kind: "ResourceSlice"}:                   {"spec.driver": frozen, "spec.nodeName": frozen, "spec.pool.name": frozen},
	{Group: "networking.k8s.io", Kind: "IPAddress"}:                     {"spec.parentRef": frozen},
	{Group: "networking.k8s.io", Kind: "ServiceCIDR"}:                   {"spec.cidrs": frozen},
	{Group: "certificates.k8s.io", Kind: "ClusterTrustBundle"}:          {"spec.signerName": frozen},
	{Group: "coordination.k8s.io", Kind: "LeaseCandidate"}:              {"spec.leaseName": frozen},
	{Group: "storagemigration.k8s.io", Kind: "StorageVersionMigration"}: {"spec": frozen},
	{Group: "events.k8s.io", Kind: "Event"}:                             {`["*"]`: frozen, "metadata": mutable, "series": mutable},
	{Group: "serving.knative.dev", Kind: "Revision"}:                    {"spec": frozen},
}

func persistentVolumeFreezes() freezes {
	table := freezes{"spec.volumeMode": frozen, "spec.nodeAffinity": setOnce}
	for source := range reflect.TypeFor[corev1.PersistentVolumeSource]().Fields() {
		name, _, _ := strings.Cut(source.Tag.Get("json"), ",")
		table["spec."+name] = frozen
	}
	return table
}
