package schema

import (
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
)

// facts are what the API server's validation and defaulting know about a
// struct, and its published schema does not.
type facts struct {
	// sets are lists of scalars that merge by value, though upstream treats them as one value.
	sets     []string
	maxItems map[string]int
	// union makes all the struct's fields one group.
	union    bool
	oneOf    [][]string
	variants map[string]string
	// defaults are nil where the value depends on the object.
	defaults defaults
	alias    string
	// labels and annotations name maps of those.
	labels, annotations string
	significant         bool
}

type defaults map[string]*jsontree.Node

var (
	text    = jsontree.NewString
	integer = jsontree.NewInt

	fileMode      = defaults{"defaultMode": integer(0o644)}
	localProfile  = map[string]string{"localhostProfile": "Localhost"}
	rollingUpdate = map[string]string{"rollingUpdate": "RollingUpdate"}
)

var ownFacts = map[reflect.Type]facts{
	reflect.TypeFor[metav1.ObjectMeta]():    {labels: "labels", annotations: "annotations"},
	reflect.TypeFor[metav1.LabelSelector](): {significant: true},

	reflect.TypeFor[corev1.PodSpec](): {
		defaults: defaults{
			"dnsPolicy": text("ClusterFirst"), "restartPolicy": text("Always"), "schedulerName": text("default-scheduler"),
			"securityContext": jsontree.NewObject(), "terminationGracePeriodSeconds": integer(30),
		},
		alias: "serviceAccount", labels: "nodeSelector",
	},
	reflect.TypeFor[corev1.PodDNSConfig](): {
		sets:     []string{"nameservers", "searches"},
		maxItems: map[string]int{"nameservers": 3, "searches": 32},
	},
	reflect.TypeFor[corev1.PodSecurityContext](): {sets: []string{"supplementalGroups"}},
	reflect.TypeFor[corev1.HostAlias]():          {sets: []string{"hostnames"}},
	reflect.TypeFor[corev1.PodResourceClaim]():   {oneOf: [][]string{{"resourceClaimName", "resourceClaimTemplateName"}}},
	reflect.TypeFor[corev1.SeccompProfile]():     {variants: localProfile},
	reflect.TypeFor[corev1.AppArmorProfile]():    {variants: localProfile},

	reflect.TypeFor[corev1.Container](): {
		defaults: defaults{
			"imagePullPolicy": nil, "resources": jsontree.NewObject(),
			"terminationMessagePath": text("/dev/termination-log"), "terminationMessagePolicy": text("File"),
		},
	},
	reflect.TypeFor[corev1.Capabilities]():          {sets: []string{"add", "drop"}},
	reflect.TypeFor[corev1.ContainerPort]():         {defaults: defaults{"protocol": text("TCP")}},
	reflect.TypeFor[corev1.EnvVar]():                {oneOf: [][]string{{"value", "valueFrom"}}},
	reflect.TypeFor[corev1.EnvVarSource]():          {union: true},
	reflect.TypeFor[corev1.EnvFromSource]():         {oneOf: [][]string{{"configMapRef", "secretRef"}}},
	reflect.TypeFor[corev1.ObjectFieldSelector]():   {defaults: defaults{"apiVersion": text("v1")}},
	reflect.TypeFor[corev1.ResourceFieldSelector](): {defaults: defaults{"divisor": text("0")}},
	reflect.TypeFor[corev1.VolumeMount]():           {oneOf: [][]string{{"subPath", "subPathExpr"}}},
	reflect.TypeFor[corev1.LifecycleHandler]():      {union: true},
	reflect.TypeFor[corev1.ProbeHandler]():          {union: true},
	reflect.TypeFor[corev1.Probe](): {defaults: defaults{
		"timeoutSeconds": integer(1), "periodSeconds": integer(10), "successThreshold": integer(1), "failureThreshold": integer(3),
	}},
	reflect.TypeFor[corev1.HTTPGetAction](): {
		defaults: defaults{"path": text("/"), "scheme": text("HTTP")},
	},
	reflect.TypeFor[corev1.GRPCAction](): {defaults: defaults{"service": text("")}},

	reflect.TypeFor[corev1.VolumeSource]():                  {union: true},
	reflect.TypeFor[corev1.VolumeProjection]():              {union: true},
	reflect.TypeFor[corev1.PersistentVolumeSource]():        {union: true},
	reflect.TypeFor[corev1.DownwardAPIVolumeFile]():         {oneOf: [][]string{{"fieldRef", "resourceFieldRef"}}},
	reflect.TypeFor[corev1.ConfigMapVolumeSource]():         {defaults: fileMode},
	reflect.TypeFor[corev1.SecretVolumeSource]():            {defaults: fileMode},
	reflect.TypeFor[corev1.DownwardAPIVolumeSource]():       {defaults: fileMode, significant: true},
	reflect.TypeFor[corev1.ProjectedVolumeSource]():         {defaults: fileMode, significant: true},
	reflect.TypeFor[corev1.EmptyDirVolumeSource]():          {significant: true},
	reflect.TypeFor[corev1.HostPathVolumeSource]():          {defaults: defaults{"type": text("")}},
	reflect.TypeFor[corev1.ServiceAccountTokenProjection](): {defaults: defaults{"expirationSeconds": integer(3600)}},
	reflect.TypeFor[corev1.PersistentVolumeClaimSpec]():     {defaults: defaults{"volumeMode": text("Filesystem")}},

	reflect.TypeFor[appsv1.DeploymentSpec](): {defaults: defaults{
		"replicas": integer(1), "revisionHistoryLimit": integer(10), "progressDeadlineSeconds": integer(600),
	}},
	reflect.TypeFor[appsv1.DeploymentStrategy]():      {variants: rollingUpdate, defaults: defaults{"type": text("RollingUpdate")}},
	reflect.TypeFor[appsv1.RollingUpdateDeployment](): {defaults: defaults{"maxSurge": text("25%"), "maxUnavailable": text("25%")}},
	reflect.TypeFor[appsv1.StatefulSetSpec](): {defaults: defaults{
		"replicas": integer(1), "revisionHistoryLimit": integer(10), "podManagementPolicy": text("OrderedReady"),
	}},
	reflect.TypeFor[appsv1.StatefulSetUpdateStrategy]():        {variants: rollingUpdate, defaults: defaults{"type": text("RollingUpdate")}},
	reflect.TypeFor[appsv1.RollingUpdateStatefulSetStrategy](): {defaults: defaults{"partition": integer(0)}},
	reflect.TypeFor[appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy](): {defaults: defaults{
		"whenDeleted": text("Retain"), "whenScaled": text("Retain"),
	}},
	reflect.TypeFor[appsv1.ReplicaSetSpec]():          {defaults: defaults{"replicas": integer(1)}},
	reflect.TypeFor[appsv1.DaemonSetSpec]():           {defaults: defaults{"revisionHistoryLimit": integer(10)}},
	reflect.TypeFor[appsv1.DaemonSetUpdateStrategy](): {variants: rollingUpdate, defaults: defaults{"type": text("RollingUpdate")}},
	reflect.TypeFor[appsv1.RollingUpdateDaemonSet]():  {defaults: defaults{"maxSurge": integer(0), "maxUnavailable": integer(1)}},
	reflect.TypeFor[batchv1.CronJobSpec](): {defaults: defaults{
		"concurrencyPolicy": text("Allow"), "successfulJobsHistoryLimit": integer(3), "failedJobsHistoryLimit": integer(1),
		"suspend": jsontree.NewBool(false),
	}},

	reflect.TypeFor[corev1.ServiceSpec](): {defaults: defaults{
		"type": text("ClusterIP"), "sessionAffinity": text("None"), "internalTrafficPolicy": text("Cluster"),
	}},
	reflect.TypeFor[corev1.Secret]():                    {defaults: defaults{"type": text("Opaque")}},
	reflect.TypeFor[corev1.ServicePort]():               {defaults: defaults{"protocol": text("TCP"), "targetPort": nil}},
	reflect.TypeFor[autoscalingv2.MetricTarget]():       {oneOf: [][]string{{"value", "averageValue", "averageUtilization"}}},
	reflect.TypeFor[networkingv1.IngressBackend]():      {union: true},
	reflect.TypeFor[networkingv1.ServiceBackendPort]():  {union: true},
	reflect.TypeFor[policyv1.PodDisruptionBudgetSpec](): {oneOf: [][]string{{"minAvailable", "maxUnavailable"}}},
	reflect.TypeFor[storagev1.StorageClass]():           {defaults: defaults{"reclaimPolicy": text("Delete"), "volumeBindingMode": text("Immediate")}},
}

var labelValue = &Type{Shape: String, Label: true}

func (f facts) describe(name string, field *Field) {
	if slices.Contains(f.sets, name) {
		field.Type = field.Type.with(func(list *Type) { list.Identity, list.MaxItems = &Identity{}, f.maxItems[name] })
	}
	switch name {
	case f.labels:
		field.Type = &Type{Shape: Map, Elem: labelValue, Keys: LabelKeys}
	case f.annotations:
		field.Type = &Type{Shape: Map, Elem: field.Type.Elem, Keys: AnnotationKeys}
	}
	field.Default, field.Defaulted = f.defaults[name]
	field.Alias = name == f.alias
}
