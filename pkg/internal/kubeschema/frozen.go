package kubeschema

import (
	"maps"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// Freeze says what an UPDATE may do to a value. Fields refines it for the
// value's fields, or for those of its items if it is a list. A key that ends in
// "*" stands for every key with that prefix.
type Freeze struct {
	Policy Policy
	// While, if set, must hold of the stored object for Policy to apply.
	// Where it does not hold, Otherwise applies.
	While     *Condition
	Otherwise Policy
	Fields    map[string]*Freeze

	// mutableSince, if not zero, is the minor version of Kubernetes that lifted the restriction.
	mutableSince int
}

// Field returns the refinement for a key, or nil. A nil Freeze has none.
func (f *Freeze) Field(key string) *Freeze {
	if f == nil {
		return nil
	}
	if field := f.Fields[key]; field != nil {
		return field
	}
	for pattern, field := range f.Fields {
		if prefix, ok := strings.CutSuffix(pattern, "*"); ok && strings.HasPrefix(key, prefix) {
			return field
		}
	}
	return nil
}

// Policy is what the API server lets an UPDATE do to a value.
type Policy uint8

// The policies.
const (
	// Inherit takes the policy of the enclosing value, which at the top is Mutable.
	Inherit Policy = iota
	Mutable
	Frozen
	// SetOnce can be given a value if it has none.
	SetOnce
	// SetOrLower is a number that can be given or lowered.
	SetOrLower
	// AddOnly is a list that can gain items.
	AddOnly
	// RemoveOnly is a list that can lose items.
	RemoveOnly
	// IfRequested may change, but that restarts a container, so it counts as
	// frozen unless the request itself changes it.
	IfRequested
)

// Condition holds if the scalar at Path has Value as its text or, with Not, has not.
type Condition struct {
	Path  []string
	Value string
	Not   bool
}

// Holds evaluates the condition on an object. A nil Condition always holds.
func (c *Condition) Holds(object *jsontree.Node) bool {
	return c == nil || (object.Get(c.Path...).Text() == c.Value) != c.Not
}

// freezes maps paths of keys, which pass through lists, to their policies.
type freezes map[string]Freeze

var (
	frozen  = Freeze{Policy: Frozen}
	mutable = Freeze{Policy: Mutable}
	setOnce = Freeze{Policy: SetOnce}

	whileImmutable    = frozenWhile(Condition{Path: []string{"immutable"}, Value: "true"}, Mutable)
	whileLoadBalancer = frozenWhile(Condition{Path: []string{"spec", "type"}, Value: "LoadBalancer"}, Mutable)
	whileClusterIP    = frozenWhile(Condition{Path: []string{"spec", "type"}, Value: "ExternalName", Not: true}, Mutable)
	// The older annotation gives a claim its class too, so the field is then not free to be set.
	onceClassIsSet = frozenWhile(Condition{Path: []string{"metadata", "annotations", corev1.BetaStorageClassAnnotation}, Not: true}, SetOnce)

	frozenSelector = freezes{"spec.selector": frozen}
	frozenRoleRef  = freezes{"roleRef": frozen}
)

func frozenWhile(condition Condition, otherwise Policy) Freeze {
	return Freeze{Policy: Frozen, While: &condition, Otherwise: otherwise}
}

// frozenByKind errs towards frozen where the API server's answer depends on
// more than the object: placement of a gated Pod or a suspended Job, the size
// and attributes of a claim, and the second IP family of a Service or its range.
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

// freezesIn returns a kind's table for a minor version of Kubernetes. If that is
// 0, for unknown, the table has what any version freezes.
func freezesIn(gk GroupKind, clusterMinor int) freezes {
	table := maps.Clone(frozenByKind[gk])
	maps.DeleteFunc(table, func(_ string, freeze Freeze) bool {
		return freeze.mutableSince != 0 && clusterMinor >= freeze.mutableSince
	})
	return table
}

// frozenFields returns the kind's table as a tree.
func frozenFields(gk GroupKind, clusterMinor int) *Freeze {
	table := freezes{"metadata.name": frozen}
	maps.Copy(table, freezesIn(gk, clusterMinor))
	root := &Freeze{}
	for text, freeze := range table {
		path, _ := fieldpath.Parse(text) // The table is constant, and tested.
		keys, _ := path.Keys()
		node := root
		for _, key := range keys {
			if node.Fields == nil {
				node.Fields = map[string]*Freeze{}
			}
			if node.Fields[key] == nil {
				node.Fields[key] = &Freeze{}
			}
			node = node.Fields[key]
		}
		node.Policy, node.While, node.Otherwise = freeze.Policy, freeze.While, freeze.Otherwise
	}
	return root
}

// ReadOnly lists the paths that admission cannot change, even on CREATE,
// without the API server refusing the write.
var ReadOnly = [][]string{
	{"apiVersion"}, {"kind"}, {"metadata", "namespace"}, {"metadata", "uid"}, {"metadata", "resourceVersion"},
}
