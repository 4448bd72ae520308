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
				{run: serviceHasPorts},
				{run: fieldsSuitTheServiceType},
				{run: addressSuitsTheServiceType},
				{run: onlyBareServicesHaveAnyFamilies},
				{portsAreNamed, fields{"ports"}},
				{servicePortsAreDistinct, fields{"ports"}},
				distinct("ports", "name"),
				distinct("ipFamilies"),
			},
		},
		reflect.TypeFor[corev1.ServicePort](): {
			required: fields{"port"},
			formats: formats{
				"name":        dnsLabel,
				"port":        portNumber,
				"nodePort":    portNumber,
				"targetPort":  targetPort,
				"appProtocol": qualifiedName,
			},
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
	if scalar.Text() == "" || (scalar.Kind() == jsontree.Number && scalar.Text() == "0") {
		return ""
	}
	return portNumberOrName(scalar)
}

func sourceRangesNeedALoadBalancer(service *value) {
	const reason = "needs type LoadBalancer"
	spec := service.get("spec")
	ranges := spec.get("loadBalancerSourceRanges")
	annotation := service.get("metadata", "annotations", corev1.AnnotationLoadBalancerSourceRangesKey)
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
	mode := annotations.get(corev1.AnnotationTopologyMode)
	older := annotations.get(corev1.DeprecatedAnnotationTopologyAwareHints)
	if older.present() && !mode.is(older.text()) {
		mode.forbid("must equal "+corev1.DeprecatedAnnotationTopologyAwareHints, older)
	}
}

// onlyBareServicesHaveAnyFamilies is for a bare Service: one that is headless and has no
// selector. The API server gives it both IP families even in a cluster that has only one.
// If a rule then gives it a selector or an address, it would need a dual-stack cluster.
func onlyBareServicesHaveAnyFamilies(spec *value) {
	isBare := func(spec *jsontree.Node) bool {
		return spec.Get("clusterIP").Text() == corev1.ClusterIPNone && len(spec.Get("selector").Members()) == 0
	}
	if !hasClusterIP(spec.node) || isBare(spec.node) || !isBare(spec.original) {
		return
	}
	// An update that leaves the policy out keeps that of oldObject.
	policy := spec.get("ipFamilyPolicy")
	families := spec.get("ipFamilies")
	wanted := cmp.Or(policy.text(), spec.report.oldObject.Get("spec", "ipFamilyPolicy").Text())
	requiresBoth := wanted == string(corev1.IPFamilyPolicyRequireDualStack)
	listsBoth := len(families.items()) > 1 && wanted != string(corev1.IPFamilyPolicySingleStack)
	if requiresBoth || listsBoth {
		const reason = "the Service would need both IP families, which the cluster may not have"
		spec.get("selector").refuse(reason, spec.get("clusterIP"), policy)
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
