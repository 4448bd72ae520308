package validity

import (
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// statuses has the parts of a status that rules may change. kubeschema freezes the rest.
func statuses() concern {
	balancer := formats{"ip": ipAddress, "hostname": balancerHost}
	return concern{
		reflect.TypeFor[metav1.Condition](): {
			required: fields{"type", "status", "reason", "lastTransitionTime"},
			formats: formats{
				"type":               qualifiedName,
				"status":             oneOf(string(metav1.ConditionTrue), string(metav1.ConditionFalse), string(metav1.ConditionUnknown)),
				"reason":             allOf(conditionReason, atMost(1024)),
				"message":            atMost(32 << 10),
				"observedGeneration": notNegative,
				"lastTransitionTime": notTheZeroTime,
			},
		},
		reflect.TypeFor[corev1.PodCondition](): {
			required: fields{"type"},
			formats:  formats{"type": qualifiedName, "observedGeneration": notNegative},
		},
		reflect.TypeFor[corev1.NodeStatus](): {
			formats: formats{"capacity": notNegativeQuantity, "allocatable": notNegativeQuantity},
			checks: []check{
				{countedResourcesAreWhole, fields{"capacity", "allocatable"}},
				{nodeAddressesAreDistinct, fields{"addresses"}},
			},
		},
		reflect.TypeFor[corev1.NodeSwapStatus]():                   {formats: formats{"capacity": positive}},
		reflect.TypeFor[corev1.ServiceStatus]():                    {checks: []check{{onlyBalancersHaveIngress, fields{"loadBalancer"}}}},
		reflect.TypeFor[corev1.LoadBalancerIngress]():              {formats: balancer, checks: []check{{run: ipModeNeedsAnIP}}},
		reflect.TypeFor[networkingv1.IngressLoadBalancerIngress](): {formats: balancer},
	}
}

var conditionReason = nameFormat(metavalidation.IsValidConditionReason, `letters, digits and inner "_", "," or ":", with a letter first`)

func notTheZeroTime(scalar *jsontree.Node) string {
	if at, err := time.Parse(time.RFC3339, scalar.Text()); err == nil && at.IsZero() {
		return "must not be the zero time, which counts as absent"
	}
	return ""
}

func balancerHost(scalar *jsontree.Node) string {
	if ipAddress(scalar) == "" {
		return "must be a domain name, not an IP address"
	}
	return dnsSubdomain(scalar)
}

var countedResources = []corev1.ResourceName{
	corev1.ResourcePods, corev1.ResourceQuotas, corev1.ResourceServices, corev1.ResourceReplicationControllers, corev1.ResourceSecrets,
	corev1.ResourceConfigMaps, corev1.ResourcePersistentVolumeClaims, corev1.ResourceServicesNodePorts, corev1.ResourceServicesLoadBalancers,
}

func countedResourcesAreWhole(status *value) {
	for _, list := range []string{"capacity", "allocatable"} {
		for _, amount := range status.get(list).entries() {
			if isExtended(amount.key) || slices.Contains(countedResources, corev1.ResourceName(amount.key)) {
				requireWholeNumber(amount)
			}
		}
	}
}

func nodeAddressesAreDistinct(status *value) {
	typeAndAddress := func(address *value) string { return address.get("type").text() + " " + address.get("address").text() }
	for _, pair := range repeats(status.get("addresses").items(), typeAndAddress) {
		pair.second.refuse("is listed twice", pair.first)
	}
}

func onlyBalancersHaveIngress(status *value) {
	if !isLoadBalancer(status.parent.get("spec").node) {
		status.get("loadBalancer", "ingress").forbid("needs a Service of type LoadBalancer")
	}
}

func ipModeNeedsAnIP(ingress *value) {
	mode := ingress.get("ipMode")
	mode.conform(oneOf(string(corev1.LoadBalancerIPModeVIP), string(corev1.LoadBalancerIPModeProxy)), mode.node)
	if ip := ingress.get("ip"); ip.blank() {
		mode.forbid("needs an ip", ip)
	}
}
