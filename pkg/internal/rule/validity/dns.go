package validity

import (
	"fmt"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

func dns() concern {
	return concern{
		reflect.TypeFor[corev1.PodDNSConfig](): {
			formats: formats{"nameservers": ipAddress, "searches": searchDomain},
			checks: []check{
				{resolverListsFit, fields{"nameservers", "searches"}},
				{olderClustersWantPlainDomains, fields{"searches"}},
			},
		},
		reflect.TypeFor[corev1.PodDNSConfigOption](): {required: fields{"name"}},
		reflect.TypeFor[corev1.HostAlias](): {
			required: fields{"ip"},
			formats:  formats{"ip": ipAddress, "hostnames": dnsSubdomain},
		},
		podSpecModel: {checks: []check{{noPolicyNeedsNameservers, fields{"dnsPolicy", "dnsConfig"}}}},
	}
}

var (
	searchDomain = nameFormat(func(domain string) []string {
		if domain == "." {
			return nil
		}
		return validation.IsDNS1123SubdomainWithUnderscore(strings.TrimSuffix(domain, "."))
	}, "a domain name in lower case")

	strictSearchDomain = nameFormat(func(domain string) []string {
		return validation.IsDNS1123Subdomain(strings.TrimSuffix(domain, "."))
	}, `a domain name in lower case, with no "_"`)
)

func olderClustersWantPlainDomains(config *value) {
	if config.report.minor >= 33 {
		return
	}
	for _, domain := range config.get("searches").items() {
		domain.conform(strictSearchDomain, domain.node)
	}
}

// LongestSearchLine limits the search domains, which are written on one line with a space between each two.
const LongestSearchLine = 2048

func resolverListsFit(config *value) {
	for _, list := range []*value{config.get("nameservers"), config.get("searches")} {
		most := list.t.MaxItems
		if most == 0 {
			continue // The list has no limit.
		}
		for _, item := range overflow(list.items(), int64(most), func(*value) int64 { return 1 }) {
			item.refuse(fmt.Sprintf("the list would have more than the %d items that Kubernetes allows", most))
		}
	}
	withSpace := func(domain *value) int64 { return int64(len(domain.text()) + 1) }
	for _, domain := range overflow(config.get("searches").items(), LongestSearchLine+1, withSpace) {
		domain.refuse(fmt.Sprintf("the search domains would be more than %d characters in all", LongestSearchLine))
	}
}

func noPolicyNeedsNameservers(pod *value) {
	if policy := pod.get("dnsPolicy"); policy.is(string(corev1.DNSNone)) {
		pod.get("dnsConfig", "nameservers").require("is required with dnsPolicy None", policy)
	}
}
