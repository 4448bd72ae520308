package validity

import (
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

func ingresses() concern {
	return concern{
		reflect.TypeFor[networkingv1.Ingress](): {required: fields{"spec"}},
		reflect.TypeFor[networkingv1.IngressSpec](): {
			formats: formats{"ingressClassName": dnsSubdomain},
			checks:  []check{needsOneOf("defaultBackend", "rules")},
		},
		reflect.TypeFor[networkingv1.IngressRule]():          {formats: formats{"host": ruleHost}},
		reflect.TypeFor[networkingv1.IngressTLS]():           {formats: formats{"hosts": hostName, "secretName": dnsSubdomain}},
		reflect.TypeFor[networkingv1.HTTPIngressRuleValue](): {required: fields{"paths"}},
		reflect.TypeFor[networkingv1.HTTPIngressPath](): {
			required: fields{"pathType", "backend"},
			formats:  formats{"path": absolutePath},
			checks:   []check{{run: matchedPathIsClean}},
		},
		reflect.TypeFor[networkingv1.IngressBackend](): {checks: []check{needsAField, {run: backendResourceFitsAURL}}},
		reflect.TypeFor[networkingv1.IngressServiceBackend](): {
			required: fields{"name", "port"},
			formats:  formats{"name": serviceName},
		},
		reflect.TypeFor[networkingv1.ServiceBackendPort](): {
			formats: formats{"name": portName, "number": portNumber},
			checks:  []check{needsAField},
		},
		reflect.TypeFor[corev1.TypedLocalObjectReference](): {
			required: fields{"kind", "name"},
			formats:  formats{"apiGroup": orEmpty(dnsSubdomain)},
		},
	}
}

var hostName = nameFormat(func(host string) []string {
	return validation.IsDNS1123Subdomain(strings.TrimPrefix(host, "*."))
}, `a domain name in lower case, which may start with "*."`)

func ruleHost(scalar *jsontree.Node) string {
	if ipAddress(scalar) == "" {
		return "must be a domain name, not an IP address"
	}
	return hostName(scalar)
}

func matchedPathIsClean(rule *value) {
	path := rule.get("path")
	kind := rule.get("pathType")
	if !kind.is(string(networkingv1.PathTypeExact), string(networkingv1.PathTypePrefix)) {
		return
	}
	path.require("is required with pathType "+kind.text(), kind)
	text := strings.TrimSuffix(path.text(), "/") + "/"
	for _, sequence := range []string{"//", "/./", "/../", "%2f", "%2F"} {
		if strings.Contains(text, sequence) {
			path.refuse("cannot have "+sequence+" in it", kind)
		}
	}
}

// backendResourceFitsAURL is stricter than the type of the reference, which claims use too.
func backendResourceFitsAURL(backend *value) {
	for _, key := range []string{"kind", "name"} {
		backend.get("resource", key).checkFormats(pathSegment, nil)
	}
	backend.get("resource", "apiGroup").checkFormats(notEmpty, nil)
}
