package kubeschema

import (
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// facts are what the API server's validation knows about a struct, and its
// published schema does not.
type facts struct {
	// sets are lists of scalars that merge by value, though upstream treats them as one value.
	sets []string
	// maxItems has the greatest length of some of the sets.
	maxItems map[string]int
	// union makes all the struct's fields exclude each other.
	union bool
	// oneOf, variants and significant are as in Type.
	oneOf       [][]string
	variants    map[string]string
	significant bool
	// alias names a field that the API server overwrites with a copy of another.
	alias string
	// labels and annotations name the fields that are maps of labels and of annotations.
	labels, annotations string
	// anySelector names a label selector that the API server does not validate.
	anySelector string
}

var (
	localProfile  = map[string]string{"localhostProfile": "Localhost"}
	rollingUpdate = map[string]string{"rollingUpdate": "RollingUpdate"}
)

var ownFacts = map[reflect.Type]facts{
	reflect.TypeFor[metav1.ObjectMeta]():    {labels: "labels", annotations: "annotations"},
	reflect.TypeFor[metav1.LabelSelector](): {significant: true},

	reflect.TypeFor[autoscalingv2.MetricIdentifier](): {anySelector: "selector"},

	reflect.TypeFor[corev1.PodSpec](): {alias: "serviceAccount", labels: "nodeSelector"},
	reflect.TypeFor[corev1.PodDNSConfig](): {
		sets:     []string{"nameservers", "searches"},
		maxItems: map[string]int{"nameservers": 3, "searches": 32},
	},
	reflect.TypeFor[corev1.PodSecurityContext](): {sets: []string{"supplementalGroups"}},
	reflect.TypeFor[corev1.HostAlias]():          {sets: []string{"hostnames"}},
	reflect.TypeFor[corev1.PodResourceClaim]():   {oneOf: [][]string{{"resourceClaimName", "resourceClaimTemplateName"}}},
	reflect.TypeFor[corev1.SeccompProfile]():     {variants: localProfile},
	reflect.TypeFor[corev1.AppArmorProfile]():    {variants: localProfile},

	reflect.TypeFor[corev1.Capabilities]():     {sets: []string{"add", "drop"}},
	reflect.TypeFor[corev1.EnvVar]():           {oneOf: [][]string{{"value", "valueFrom"}}},
	reflect.TypeFor[corev1.EnvVarSource]():     {union: true},
	reflect.TypeFor[corev1.EnvFromSource]():    {oneOf: [][]string{{"configMapRef", "secretRef"}}},
	reflect.TypeFor[corev1.VolumeMount]():      {oneOf: [][]string{{"subPath", "subPathExpr"}}},
	reflect.TypeFor[corev1.LifecycleHandler](): {union: true},
	reflect.TypeFor[corev1.ProbeHandler]():     {union: true},

	reflect.TypeFor[corev1.VolumeSource]():            {union: true},
	reflect.TypeFor[corev1.VolumeProjection]():        {union: true},
	reflect.TypeFor[corev1.PersistentVolumeSource]():  {union: true},
	reflect.TypeFor[corev1.DownwardAPIVolumeFile]():   {oneOf: [][]string{{"fieldRef", "resourceFieldRef"}}},
	reflect.TypeFor[corev1.DownwardAPIVolumeSource](): {significant: true},
	reflect.TypeFor[corev1.ProjectedVolumeSource]():   {significant: true},
	reflect.TypeFor[corev1.EmptyDirVolumeSource]():    {significant: true},

	reflect.TypeFor[appsv1.DeploymentStrategy]():        {variants: rollingUpdate},
	reflect.TypeFor[appsv1.StatefulSetUpdateStrategy](): {variants: rollingUpdate},
	reflect.TypeFor[appsv1.DaemonSetUpdateStrategy]():   {variants: rollingUpdate},

	reflect.TypeFor[autoscalingv2.MetricTarget]():       {oneOf: [][]string{{"value", "averageValue", "averageUtilization"}}},
	reflect.TypeFor[networkingv1.IngressBackend]():      {union: true},
	reflect.TypeFor[networkingv1.ServiceBackendPort]():  {union: true},
	reflect.TypeFor[policyv1.PodDisruptionBudgetSpec](): {oneOf: [][]string{{"minAvailable", "maxUnavailable"}}},
}

var labelValue = &Type{Shape: String, Label: true}

// describe adds to a field of the struct what the facts say about it.
func (f facts) describe(name string, field *Field) {
	if slices.Contains(f.sets, name) {
		field.Type = field.Type.with(func(list *Type) {
			list.Identity = &Identity{}
			list.MaxItems = f.maxItems[name]
		})
	}
	switch name {
	case f.labels:
		field.Type = &Type{Shape: Map, Elem: labelValue, Keys: LabelKeys}
	case f.annotations:
		field.Type = &Type{Shape: Map, Elem: field.Type.Elem, Keys: AnnotationKeys}
	case f.anySelector:
		field.Type = withAnyOperator(field.Type)
	}
	field.Alias = name == f.alias
}

// withAnyOperator returns a label selector whose requirements accept any string as their operator.
func withAnyOperator(selector *Type) *Type {
	expressions := selector.Child("matchExpressions")
	requirement := expressions.Item().with(func(t *Type) { t.setFieldType("operator", &Type{Shape: String}) })
	return selector.with(func(t *Type) { t.setFieldType("matchExpressions", withElem(expressions, requirement)) })
}
