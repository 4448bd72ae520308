package kubeschema

import (
	"errors"
	"reflect"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

// widgetCRD has a pod template, and beside it fields of its own with the same names as a pod's.
const widgetCRD = `
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              hostnameOverride: {type: string}
              operator: {type: string, enum: [Gt]}
              template:
                type: object
                properties:
                  spec:
                    type: object
                    properties:
                      containers: {type: array, items: {type: object}}
                      hostnameOverride: {type: string}
                      tolerations: {type: array, items: {type: object, properties: {operator: {type: string}}}}
`

func TestCheckRelease(t *testing.T) {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := yaml.UnmarshalStrict([]byte(widgetCRD), &crd); err != nil {
		t.Fatal(err)
	}
	catalog := NewCatalog(&crd)
	widget := catalog.Kind(GroupKind{Group: "example.com", Kind: "Widget"}).Versions[0].Type.Child("spec")
	widgetPod := widget.Child("template", "spec")
	unknownKindPod := catalog.Kind(GroupKind{Group: "example.com", Kind: "Gadget"}).Versions[0].Type.Child("spec", "template", "spec")

	pod := FromGo(reflect.TypeFor[corev1.PodSpec]())
	volume := pod.Child("volumes").Item()
	container := pod.Child("containers").Item()
	operator := pod.Child("tolerations").Item().Child("operator")
	action := container.Child("restartPolicyRules").Item().Child("action")
	driver := FromGo(reflect.TypeFor[storagev1.CSIDriverSpec]())
	minReplicas := FromGo(reflect.TypeFor[autoscalingv2.HorizontalPodAutoscalerSpec]()).Child("minReplicas")
	deploymentStrategy := FromGo(reflect.TypeFor[appsv1.DeploymentStrategy]()).Child("type")
	statefulSetStrategy := FromGo(reflect.TypeFor[appsv1.StatefulSetUpdateStrategy]()).Child("type")

	tests := map[string]struct {
		at    *Type
		name  string
		minor int
		want  string
	}{
		"an old field":                 {pod, "nodeName", 34, ""},
		"a field that no release has":  {pod, "dials", 34, ""},
		"a field before its release":   {driver, "preventPodSchedulingIfMissing", 35, "Kubernetes 1.35 lacks this field, which came in 1.36"},
		"a field in its release":       {driver, "serviceAccountTokenInSecrets", 35, ""},
		"a field in a future release":  {driver, "preventPodSchedulingIfMissing", 99, ""},
		"a gated field that is absent": {pod, "schedulingGroup", 34, "Kubernetes 1.34 lacks this field, which came in 1.36"},
		"a gate that is never on":      {pod, "schedulingGroup", 99, "this needs the feature gate GenericWorkload, which may be off in Kubernetes 1.99"},
		"a gate that is always on":     {pod, "hostUsers", 34, ""},

		"an inlined field with its gate off": {volume, "image", 34, "this needs the feature gate ImageVolume, which may be off in Kubernetes 1.34"},
		"an inlined field with its gate on":  {volume, "image", 35, ""},

		"an old value":               {operator, "Exists", 34, ""},
		"a value before its release": {action, "RestartAllContainers", 34, "Kubernetes 1.34 lacks this value, which came in 1.35"},
		"a value with its gate off": {
			action, "RestartAllContainers", 35,
			"this needs the feature gate RestartAllContainersOnContainerExits, which may be off in Kubernetes 1.35",
		},
		"a value with its gate on":         {action, "RestartAllContainers", 36, ""},
		"a field that has a gated value":   {container, "restartPolicy", 34, ""},
		"a new value of one enum":          {statefulSetStrategy, "Recreate", 36, "Kubernetes 1.36 lacks this value, which came in 1.37"},
		"the same value in another enum":   {deploymentStrategy, "Recreate", 34, ""},
		"a gated number":                   {minReplicas, "0", 36, "this needs the feature gate HPAScaleToZero, which may be off in Kubernetes 1.36"},
		"the same number in another field": {pod.Child("priority"), "0", 34, ""},

		"no schema":                 {Untyped, "hostnameOverride", 34, ""},
		"a custom kind's own field": {widget, "hostnameOverride", 34, ""},
		"a custom kind's own value": {widget.Child("operator"), "Gt", 34, ""},
		"a field of a CRD's pod": {
			widgetPod, "hostnameOverride", 34, "this needs the feature gate HostnameOverride, which may be off in Kubernetes 1.34",
		},
		"a value in a CRD's pod": {
			widgetPod.Child("tolerations").Item().Child("operator"), "Gt", 34, "Kubernetes 1.34 lacks this value, which came in 1.35",
		},
		"a field of an unknown kind's pod": {unknownKindPod, "schedulingGroup", 35, "Kubernetes 1.35 lacks this field, which came in 1.36"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			var want error
			if test.want != "" {
				want = UnavailableError(test.want)
			}
			if got := test.at.CheckRelease(test.name, test.minor); !errors.Is(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}
