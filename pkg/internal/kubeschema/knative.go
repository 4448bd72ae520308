package kubeschema

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// The annotations of a pod template that bound a Knative revision's scale.
const (
	KnativeMinScale = knativeAutoscaling + "min-scale"
	KnativeMaxScale = knativeAutoscaling + "max-scale"

	knativeAutoscaling = "autoscaling.knative.dev/"
)

// IsKnative reports whether the kind is one of Knative Serving's that have a pod template.
func (k *Kind) IsKnative() bool {
	return k.Group == "serving.knative.dev" && (k.Kind == "Service" || k.Kind == "Configuration")
}

// KnativeSpellings returns the keys under which a template's annotations state a scale setting,
// such as KnativeMinScale. If both spellings are there, the one that Knative reads comes first.
func KnativeSpellings(annotations *jsontree.Node, setting string) []string {
	var keys []string
	if annotations.Get(setting) != nil {
		keys = append(keys, setting)
	}
	for older, present := range knativeSpellings {
		if present == setting && annotations.Get(older) != nil {
			keys = append(keys, older)
		}
	}
	return keys
}

// knativeFeatures has the fields of a pod's spec that Knative refuses by default,
// each with the entry of its config-features that allows it, if there is one.
var knativeFeatures = map[string]string{
	"activeDeadlineSeconds": "", "hostname": "", "hostUsers": "", "nodeName": "", "os": "", "overhead": "",
	"preemptionPolicy": "", "priority": "", "readinessGates": "", "resourceClaims": "", "resources": "",
	"restartPolicy": "", "schedulingGates": "", "setHostnameAsFQDN": "", "subdomain": "", "terminationGracePeriodSeconds": "",

	"containers.lifecycle": "", "containers.stdin": "", "containers.stdinOnce": "", "containers.tty": "",
	"containers.volumeDevices": "", "containers.resizePolicy": "", "containers.restartPolicy": "",
	"containers.ports.hostIP": "", "containers.ports.hostPort": "",
	"containers.volumeMounts.subPathExpr": "", "containers.volumeMounts.recursiveReadOnly": "",

	"affinity":                  "kubernetes.podspec-affinity",
	"dnsConfig":                 "kubernetes.podspec-dnsconfig",
	"dnsPolicy":                 "kubernetes.podspec-dnspolicy",
	"hostAliases":               "kubernetes.podspec-hostaliases",
	"hostIPC":                   "kubernetes.podspec-hostipc",
	"hostNetwork":               "kubernetes.podspec-hostnetwork",
	"hostPID":                   "kubernetes.podspec-hostpid",
	"initContainers":            "kubernetes.podspec-init-containers",
	"nodeSelector":              "kubernetes.podspec-nodeselector",
	"priorityClassName":         "kubernetes.podspec-priorityclassname",
	"runtimeClassName":          "kubernetes.podspec-runtimeclassname",
	"schedulerName":             "kubernetes.podspec-schedulername",
	"securityContext":           "kubernetes.podspec-securitycontext",
	"shareProcessNamespace":     "kubernetes.podspec-shareprocessnamespace",
	"tolerations":               "kubernetes.podspec-tolerations",
	"topologySpreadConstraints": "kubernetes.podspec-topologyspreadconstraints",

	"containers.env.valueFrom.fieldRef":         "kubernetes.podspec-fieldref",
	"containers.env.valueFrom.resourceFieldRef": "kubernetes.podspec-fieldref",
	"containers.volumeMounts.mountPropagation":  "kubernetes.podspec-volumes-mount-propagation",
	"volumes.csi":                   "kubernetes.podspec-volumes-csi",
	"volumes.hostPath":              "kubernetes.podspec-volumes-hostpath",
	"volumes.persistentVolumeClaim": "kubernetes.podspec-persistent-volume-claim",
}

// KnativeRefusal says why Knative refuses an object of the kind that has the
// field at keys, which pass over list items. It returns "" if there is no reason.
func (k *Kind) KnativeRefusal(keys []string) string {
	if !k.IsKnative() {
		return ""
	}
	isAnnotation := len(keys) == 3 && slices.Equal(keys[:2], []string{"metadata", "annotations"})
	if isAnnotation && strings.HasPrefix(keys[2], knativeAutoscaling) {
		return "Knative refuses autoscaling annotations here; they belong in spec.template.metadata.annotations"
	}
	field, inPod := strings.CutPrefix(strings.Join(keys, "."), "spec.template.spec.")
	feature, refused := knativeFeatures[field]
	switch {
	case !inPod || !refused:
		return ""
	case feature == "":
		return "Knative forbids this field; match its Pods instead"
	default:
		return "Knative forbids this field unless " + feature + " is enabled; match its Pods instead"
	}
}

// knativeEncoding has the Go type through which Knative's webhook passes a template.
var knativeEncoding = sync.OnceValue(func() *Type {
	return leadTo(usualTemplatePath, FromGo(reflect.TypeFor[corev1.PodTemplateSpec]()))
})

// omitZeros returns t with each field marked that its Go type omits when empty. The API
// server keeps such a value in a custom kind, but Knative's webhook patches it away.
func omitZeros(t, goType *Type) *Type {
	return t.with(func(t *Type) {
		if t.Elem != nil && goType.Elem != nil {
			t.Elem = omitZeros(t.Elem, goType.Elem)
		}
		for name, goField := range goType.Fields {
			if own := t.Fields[name]; own != nil {
				field := own.withType(omitZeros(own.Type, goField.Type))
				field.OmitsZero = goField.OmitsZero
				t.Fields[name] = field
			}
		}
	})
}

// knativeDefaults has the fields of a pod template that Knative's webhook writes
// under some setting of its config-defaults and config-features.
//
// Some are no defaults by intent. The webhook decodes the template into Go structs and
// encodes it again, so a field that is not omitted when empty appears with its zero value.
var knativeDefaults = sets.New(
	"metadata",
	"spec.containerConcurrency",
	"spec.enableServiceLinks", // Only on create, but a manifest that lacks it is still the same manifest.
	"spec.idleTimeoutSeconds",
	"spec.responseStartTimeoutSeconds",
	"spec.timeoutSeconds",
	"spec.volumes.projected.sources.downwardAPI.items.resourceFieldRef.divisor",
)

// knativeContainerDefaults is like knativeDefaults, for containers and init containers.
var knativeContainerDefaults = sets.New(
	"env.valueFrom.resourceFieldRef.divisor",
	"name",
	"resources",

	"securityContext",
	"securityContext.allowPrivilegeEscalation",
	"securityContext.capabilities",
	"securityContext.capabilities.add",
	"securityContext.capabilities.drop",
	"securityContext.runAsNonRoot",
	"securityContext.seccompProfile",
	"securityContext.seccompProfile.type",
)

// knativeAppContainerDefaults has the fields that init containers do not get.
var knativeAppContainerDefaults = sets.New(
	"ports.containerPort",
	"volumeMounts.readOnly",

	"resources.limits",
	"resources.limits.cpu",
	"resources.limits.ephemeral-storage",
	"resources.limits.memory",
	"resources.requests",
	"resources.requests.cpu",
	"resources.requests.ephemeral-storage",
	"resources.requests.memory",

	"readinessProbe",
	"readinessProbe.failureThreshold",
	"readinessProbe.successThreshold",
	"readinessProbe.tcpSocket",
	"readinessProbe.timeoutSeconds",

	"livenessProbe.grpc.port", "livenessProbe.grpc.service", "livenessProbe.httpGet.port", "livenessProbe.tcpSocket.port",
	"readinessProbe.grpc.port", "readinessProbe.grpc.service", "readinessProbe.httpGet.port", "readinessProbe.tcpSocket.port",
	"startupProbe.grpc.port", "startupProbe.grpc.service", "startupProbe.httpGet.port", "startupProbe.tcpSocket.port",
)

// KnativeFillsIn reports whether Knative's own webhook gives a pod template the field
// at keys if it lacks it. The keys start at the template, and pass over list items.
func KnativeFillsIn(keys []string) bool {
	field := strings.Join(keys, ".")
	if inContainer, ok := strings.CutPrefix(field, "spec.containers."); ok {
		return knativeContainerDefaults.Has(inContainer) || knativeAppContainerDefaults.Has(inContainer)
	}
	if inContainer, ok := strings.CutPrefix(field, "spec.initContainers."); ok {
		return knativeContainerDefaults.Has(inContainer)
	}
	return knativeDefaults.Has(field)
}
