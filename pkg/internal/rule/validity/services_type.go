package validity

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

func serviceType(spec *jsontree.Node) corev1.ServiceType {
	if written := spec.Get("type").Text(); written != "" {
		return corev1.ServiceType(written)
	}
	return corev1.ServiceTypeClusterIP
}

func isLoadBalancer(spec *jsontree.Node) bool {
	return serviceType(spec) == corev1.ServiceTypeLoadBalancer
}

func hasClusterIP(spec *jsontree.Node) bool {
	return serviceType(spec) != corev1.ServiceTypeExternalName
}

func hasNodePorts(spec *jsontree.Node) bool {
	return isLoadBalancer(spec) || serviceType(spec) == corev1.ServiceTypeNodePort
}

func hasExternalTraffic(spec *jsontree.Node) bool {
	return hasNodePorts(spec) || (hasClusterIP(spec) && len(spec.Get("externalIPs").Items()) > 0)
}

func hasHealthCheck(spec *jsontree.Node) bool {
	return isLoadBalancer(spec) && spec.Get("externalTrafficPolicy").Text() == string(corev1.ServiceExternalTrafficPolicyLocal)
}

// typeDependentField is a field of the spec that only some Services can have.
type typeDependentField struct {
	key     string
	allowed func(spec *jsontree.Node) bool
}

var typeDependentFields = []typeDependentField{
	{"allocateLoadBalancerNodePorts", isLoadBalancer},
	{"externalTrafficPolicy", hasExternalTraffic},
	{"loadBalancerClass", isLoadBalancer},
	{"healthCheckNodePort", hasHealthCheck},
	{"clusterIP", hasClusterIP},
	{"clusterIPs", hasClusterIP},
	{"ipFamilies", hasClusterIP},
	{"ipFamilyPolicy", hasClusterIP},
}

// fieldsSuitTheServiceType refuses the fields that a Service of this type cannot have. A
// value that is as in oldObject is spared, since the API server itself clears that when
// the type changes.
func fieldsSuitTheServiceType(spec *value) {
	const reason = "cannot be set in a Service of this type"
	kind := spec.get("type")
	oldSpec := spec.report.oldObject.Get("spec")
	for _, field := range typeDependentFields {
		if !field.allowed(spec.node) && !jsontree.Equal(spec.node.Get(field.key), oldSpec.Get(field.key)) {
			spec.get(field.key).forbid(reason, kind)
		}
	}
	if serviceType(spec.node) != corev1.ServiceTypeClusterIP {
		return
	}
	// A ClusterIP Service can have no node ports, except those that the API server will
	// clear because it allocated them. "" is a port that has none.
	allocated := map[string]bool{"": true}
	// An ExternalName may be stored with node ports too, but those were never allocated and are not cleared.
	if hasNodePorts(oldSpec) {
		for _, port := range oldSpec.Get("ports").Items() {
			allocated[port.Get("nodePort").Text()] = true
		}
	}
	for _, nodePort := range each(spec.get("ports").items(), "nodePort") {
		if !allocated[nodePort.text()] {
			nodePort.refuse(reason, kind)
		}
	}
}

func addressSuitsTheServiceType(spec *value) {
	kind := spec.get("type")
	address := spec.get("clusterIP")
	name := spec.get("externalName")
	if address.is(corev1.ClusterIPNone) && hasNodePorts(spec.node) {
		address.refuse("cannot be None in a Service of this type", kind)
	}
	// If an update leaves clusterIPs as it is in oldObject, the API server makes it follow clusterIP.
	list := spec.get("clusterIPs")
	follows := jsontree.Equal(list.node, spec.report.oldObject.Get("spec", "clusterIPs"))
	if addresses := list.items(); len(addresses) > 0 && !follows && !addresses[0].is(address.text()) {
		addresses[0].refuse("must equal clusterIP", address)
	}
	if !hasClusterIP(spec.node) && dnsSubdomain(jsontree.NewString(strings.TrimSuffix(name.text(), "."))) != "" {
		name.refuse("must be a domain name in a Service of type ExternalName", kind)
	}
}
