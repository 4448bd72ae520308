package validity

import (
	"cmp"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func services() concern {
	return concern{
		reflect.TypeFor[corev1.Service](): {
			required: fields{"spec"},
			checks:   []check{{run: sourceRangesNeedALoadBalancer}, {run: topologyAnnotationsAgree}},
		},
		reflect.TypeFor[corev1.ServiceSpec](): {
			formats: formats{
				"selector": labelValue, "clusterIP": clusterIP, "clusterIPs": clusterIP, "externalIPs": externalIP,
				"loadBalancerSourceRanges": sourceRange, "loadBalancerClass": qualifiedName, "healthCheckNodePort": portNumber,
				"trafficDistribution": oneOf("PreferClose", "PreferSameZone", "PreferSameNode"),
			},
			keyFormats: formats{"selector": qualifiedName},
			checks: []check{
				{run: serviceHasPorts}, {run: fieldsSuitTheServiceType}, {run: addressSuitsTheServiceType}, {run: onlyBareServicesHaveAnyFamilies},
				{portsAreNamed, fields{"ports"}}, {servicePortsAreDistinct, fields{"ports"}}, distinct("ports", "name"), distinct("ipFamilies"),
			},
		},
		reflect.TypeFor[corev1.ServicePort](): {
			required: fields{"port"},
			formats:  formats{"name": dnsLabel, "port": portNumber, "nodePort": portNumber, "targetPort": targetPort, "appProtocol": qualifiedName},
		},
		reflect.TypeFor[corev1.ClientIPConfig](): {formats: formats{"timeoutSeconds": between(1, 86400)}},
	}
}

func clusterIP(scalar *jsontree.Node) string {
	if scalar.Text() == corev1.ClusterIPNone {
		return ""
	}
	return ipAddress(scalar)
}

func externalIP(scalar *jsontree.Node) string {
	ip := netutils.ParseIPSloppy(scalar.Text())
	if ip.IsUnspecified() || ip.IsLoopback() || ip.IsLinkLocalUnicast() || ip.IsLinkLocalMulticast() {
		return "cannot be an unspecified, loopback or link-local address"
	}
	return ipAddress(scalar)
}

func sourceRange(scalar *jsontree.Node) string {
	if len(validation.IsValidCIDRForLegacyField(nil, strings.TrimSpace(scalar.Text()), false, nil)) > 0 {
		return kubeschema.Describe(scalar) + " is not a range such as 10.0.0.0/8"
	}
	return ""
}

// targetPort allows the zero values, which stand for the port itself.
func targetPort(scalar *jsontree.Node) string {
	if scalar.Text() == "" || scalar.Kind() == jsontree.Number && scalar.Text() == "0" {
		return ""
	}
	return portNumberOrName(scalar)
}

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
	return hasNodePorts(spec) || hasClusterIP(spec) && len(spec.Get("externalIPs").Items()) > 0
}

func hasHealthCheck(spec *jsontree.Node) bool {
	return isLoadBalancer(spec) && spec.Get("externalTrafficPolicy").Text() == string(corev1.ServiceExternalTrafficPolicyLocal)
}

// typeDependentFields are those that only some Services can have.
var typeDependentFields = []struct {
	key     string
	allowed func(spec *jsontree.Node) bool
}{
	{"allocateLoadBalancerNodePorts", isLoadBalancer},
	{"externalTrafficPolicy", hasExternalTraffic},
	{"loadBalancerClass", isLoadBalancer},
	{"healthCheckNodePort", hasHealthCheck},
	{"clusterIP", hasClusterIP},
	{"clusterIPs", hasClusterIP},
	{"ipFamilies", hasClusterIP},
	{"ipFamilyPolicy", hasClusterIP},
}

// fieldsSuitTheServiceType spares what an update leaves as it is stored, since
// the API server itself clears that when the type changes.
func fieldsSuitTheServiceType(spec *value) {
	const reason = "cannot be set in a Service of this type"
	kind, stored := spec.get("type"), spec.report.stored.Get("spec")
	for _, field := range typeDependentFields {
		if !field.allowed(spec.node) && !jsontree.Equal(spec.node.Get(field.key), stored.Get(field.key)) {
			spec.get(field.key).forbid(reason, kind)
		}
	}
	if serviceType(spec.node) != corev1.ServiceTypeClusterIP {
		return
	}
	allocated := map[string]bool{"": true}
	// An ExternalName may be stored with node ports too, but those were never allocated and are not cleared.
	if hasNodePorts(stored) {
		for _, port := range stored.Get("ports").Items() {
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
	kind, address, name := spec.get("type"), spec.get("clusterIP"), spec.get("externalName")
	if address.is(corev1.ClusterIPNone) && hasNodePorts(spec.node) {
		address.refuse("cannot be None in a Service of this type", kind)
	}
	// An update that leaves the list as it is stored has it follow clusterIP.
	list := spec.get("clusterIPs")
	follows := jsontree.Equal(list.node, spec.report.stored.Get("spec", "clusterIPs"))
	if addresses := list.items(); len(addresses) > 0 && !follows && !addresses[0].is(address.text()) {
		addresses[0].refuse("must equal clusterIP", address)
	}
	if !hasClusterIP(spec.node) && dnsSubdomain(jsontree.NewString(strings.TrimSuffix(name.text(), "."))) != "" {
		name.refuse("must be a domain name in a Service of type ExternalName", kind)
	}
}

func sourceRangesNeedALoadBalancer(service *value) {
	const reason = "needs type LoadBalancer"
	spec := service.get("spec")
	ranges, annotation := spec.get("loadBalancerSourceRanges"), service.get("metadata", "annotations", corev1.AnnotationLoadBalancerSourceRangesKey)
	if !isLoadBalancer(spec.node) {
		ranges.forbid(reason, spec.get("type"))
		annotation.forbid(reason, spec.get("type"))
	}
	// The annotation is read only if the field is empty.
	if ranges.present() || strings.TrimSpace(annotation.text()) == "" {
		return
	}
	for listed := range strings.SplitSeq(annotation.text(), ",") {
		if wrong := sourceRange(jsontree.NewString(listed)); wrong != "" {
			annotation.refuse(wrong, ranges)
			annotation.report.redact(isNotValid)
		}
	}
}

func topologyAnnotationsAgree(service *value) {
	annotations := service.get("metadata", "annotations")
	mode, older := annotations.get(corev1.AnnotationTopologyMode), annotations.get(corev1.DeprecatedAnnotationTopologyAwareHints)
	if older.present() && !mode.is(older.text()) {
		mode.forbid("must equal "+corev1.DeprecatedAnnotationTopologyAwareHints, older)
	}
}

// onlyBareServicesHaveAnyFamilies is for a headless Service with no selector, which
// the API server gives both IP families even in a cluster that has only one.
func onlyBareServicesHaveAnyFamilies(spec *value) {
	isBare := func(spec *jsontree.Node) bool {
		return spec.Get("clusterIP").Text() == corev1.ClusterIPNone && len(spec.Get("selector").Members()) == 0
	}
	if !hasClusterIP(spec.node) || isBare(spec.node) || !isBare(spec.sent) {
		return
	}
	// An update that leaves these out keeps what is stored.
	policy, families := spec.get("ipFamilyPolicy"), spec.get("ipFamilies")
	wanted := cmp.Or(policy.text(), spec.report.stored.Get("spec", "ipFamilyPolicy").Text())
	if wanted == string(corev1.IPFamilyPolicyRequireDualStack) || len(families.items()) > 1 && wanted != string(corev1.IPFamilyPolicySingleStack) {
		spec.get("selector").refuse("the Service would need both IP families, which the cluster may not have", spec.get("clusterIP"), policy)
	}
}

func serviceHasPorts(spec *value) {
	if hasClusterIP(spec.node) && !spec.get("clusterIP").is(corev1.ClusterIPNone) {
		spec.get("ports").require(isRequired, spec.get("type"))
	}
}

func portsAreNamed(spec *value) {
	ports := spec.get("ports")
	if items := ports.items(); len(items) > 1 {
		for _, name := range each(items, "name") {
			name.require("is required once there are several ports", ports)
		}
	}
}

func servicePortsAreDistinct(spec *value) {
	for _, key := range []string{"port", "nodePort"} {
		numberAndProtocol := func(port *value) string {
			if number := port.get(key); number.present() {
				return number.text() + "/" + port.get("protocol").text()
			}
			return ""
		}
		for _, pair := range repeats(spec.get("ports").items(), numberAndProtocol) {
			pair.second.get(key).refuse("is used twice", pair.first.get(key))
		}
	}
}
