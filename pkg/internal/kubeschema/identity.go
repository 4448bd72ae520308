package kubeschema

import (
	"path"
	"reflect"
	"slices"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	resourcev1 "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func required(dotted string) Key {
	return Key{Path: strings.Split(dotted, ".")}
}

func optional(dotted, fallback string) Key {
	return Key{Path: strings.Split(dotted, "."), Default: fallback, Optional: true}
}

func subject(dotted string) Key {
	return Key{Path: strings.Split(dotted, "."), Optional: true, Subject: true}
}

var (
	byName       = []Key{required("name")}
	byPath       = []Key{required("path")}
	byTaint      = []Key{required("key"), required("effect")}
	byToleration = []Key{subject("key"), optional("operator", "Equal"), optional("value", ""), optional("effect", "")}
	// All the requirements of a selector must hold, and two may be about one key. So a
	// requirement is the same as another only if it is equal in every field.
	byRequirement = []Key{required("key"), required("operator"), optional("values", "")}
)

// itemKeys has the natural identities of items whose lists upstream treats as
// one value. Without one, a set of a single item would wipe all the others.
//
// Some lists are left out on purpose. The rules of a Role or a NetworkPolicy and
// the terms of an affinity are alternatives, so keeping the old ones would allow
// more than the rule says. Failure and restart rules depend on their order.
var itemKeys = map[reflect.Type][]Key{
	reflect.TypeFor[metav1.LabelSelectorRequirement](): byRequirement,

	reflect.TypeFor[corev1.ContainerResizePolicy]():   {required("resourceName")},
	reflect.TypeFor[corev1.DownwardAPIVolumeFile]():   byPath,
	reflect.TypeFor[corev1.EnvFromSource]():           {subject("configMapRef.name"), subject("secretRef.name"), optional("prefix", "")},
	reflect.TypeFor[corev1.HTTPHeader]():              byName,
	reflect.TypeFor[corev1.KeyToPath]():               byPath,
	reflect.TypeFor[corev1.LocalObjectReference]():    byName,
	reflect.TypeFor[corev1.NodeSelectorRequirement](): byRequirement,
	reflect.TypeFor[corev1.PodDNSConfigOption]():      byName,
	reflect.TypeFor[corev1.PodReadinessGate]():        {required("conditionType")},
	reflect.TypeFor[corev1.Sysctl]():                  byName,
	reflect.TypeFor[corev1.Toleration]():              byToleration,

	reflect.TypeFor[corev1.EndpointAddress]():                   {required("ip")},
	reflect.TypeFor[corev1.EndpointPort]():                      {optional("name", "")},
	reflect.TypeFor[corev1.LimitRangeItem]():                    {required("type")},
	reflect.TypeFor[corev1.PersistentVolumeClaim]():             {required("metadata.name")},
	reflect.TypeFor[corev1.ScopedResourceSelectorRequirement](): {required("scopeName"), required("operator"), optional("values", "")},
	reflect.TypeFor[corev1.Taint]():                             byTaint,
	reflect.TypeFor[corev1.TopologySelectorLabelRequirement]():  {required("key")},

	reflect.TypeFor[autoscalingv2.HPAScalingPolicy](): {required("type"), required("periodSeconds")},
	reflect.TypeFor[autoscalingv2.MetricSpec](): {
		required("type"),
		subject("resource.name"),
		subject("containerResource.container"), subject("containerResource.name"),
		subject("pods.metric.name"), optional("pods.metric.selector", ""),
		subject("external.metric.name"), optional("external.metric.selector", ""),
		subject("object.describedObject.kind"), subject("object.describedObject.name"),
		subject("object.metric.name"), optional("object.metric.selector", ""),
	},

	reflect.TypeFor[batchv1.PodFailurePolicyOnPodConditionsPattern](): {required("type"), optional("status", "True")},

	reflect.TypeFor[discoveryv1.Endpoint]():           {required("addresses")},
	reflect.TypeFor[discoveryv1.EndpointPort]():       {optional("name", "")},
	reflect.TypeFor[networkingv1.HTTPIngressPath]():   {optional("path", ""), required("pathType")},
	reflect.TypeFor[networkingv1.IngressRule]():       {subject("host")},
	reflect.TypeFor[networkingv1.IngressTLS]():        {subject("hosts")},
	reflect.TypeFor[networkingv1.NetworkPolicyPort](): {subject("port"), optional("endPort", ""), optional("protocol", "TCP")},

	reflect.TypeFor[rbacv1.Subject]():         {required("kind"), optional("namespace", ""), required("name")},
	reflect.TypeFor[storagev1.TokenRequest](): {subject("audience")},
	reflect.TypeFor[flowcontrolv1.Subject](): {
		required("kind"), subject("user.name"), subject("group.name"), subject("serviceAccount.namespace"), subject("serviceAccount.name"),
	},

	reflect.TypeFor[resourcev1.CounterSet]():       byName,
	reflect.TypeFor[resourcev1.Device]():           byName,
	reflect.TypeFor[resourcev1.DeviceRequest]():    byName,
	reflect.TypeFor[resourcev1.DeviceSubRequest](): byName,
	reflect.TypeFor[resourcev1.DeviceTaint]():      byTaint,
	reflect.TypeFor[resourcev1.DeviceToleration](): byToleration,

	reflect.TypeFor[apiextensionsv1.CustomResourceColumnDefinition]():  byName,
	reflect.TypeFor[apiextensionsv1.CustomResourceDefinitionVersion](): byName,
	reflect.TypeFor[apiextensionsv1.SelectableField]():                 {required("jsonPath")},
}

// looseItems are the types of which a valid list may have two with the same keys.
var looseItems = []reflect.Type{
	reflect.TypeFor[autoscalingv2.HPAScalingPolicy](),
	reflect.TypeFor[autoscalingv2.MetricSpec](),
	reflect.TypeFor[corev1.DownwardAPIVolumeFile](),
	reflect.TypeFor[corev1.KeyToPath](),
	reflect.TypeFor[discoveryv1.Endpoint](),
	reflect.TypeFor[metav1.LabelSelectorRequirement](),
	reflect.TypeFor[networkingv1.HTTPIngressPath](),
	reflect.TypeFor[networkingv1.IngressTLS](),
	reflect.TypeFor[networkingv1.NetworkPolicyPort](),
	reflect.TypeFor[rbacv1.Subject](),
}

// AsOneValue returns the type of a list as it would be without its identity.
func (t *Type) AsOneValue() *Type {
	return t.with(func(list *Type) { list.Identity, list.HoldsPods = nil, false })
}

// naturalIdentity returns the identity of a list with such items, or nil. An
// item's type in a beta version has the identity of its namesake in the stable
// one, since a rule matches every version and must mean the same in each.
func naturalIdentity(item reflect.Type) *Identity {
	if item.Kind() != reflect.Struct {
		return nil
	}
	for stable, keys := range itemKeys {
		if stable.Name() == item.Name() && path.Dir(stable.PkgPath()) == path.Dir(item.PkgPath()) {
			return &Identity{
				Keys:      keys,
				MayRepeat: stable == reflect.TypeFor[networkingv1.IngressRule](),
				Loose:     slices.Contains(looseItems, stable),
			}
		}
	}
	return nil
}
