package validity

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/validate/content"
)

var pathSegment = nameFormat(content.IsPathSegmentName, `no "/" or "%"`)

// nameFormats has the kinds whose names are not DNS subdomains.
var nameFormats = map[string]format{
	"Namespace": dnsLabel, "StatefulSet": dnsLabel, "Service": serviceName,

	"Role": pathSegment, "RoleBinding": pathSegment, "ClusterRole": pathSegment, "ClusterRoleBinding": pathSegment,
	"CertificateSigningRequest": pathSegment, "ClusterTrustBundle": pathSegment, "Event": pathSegment,
	"IPAddress": pathSegment, "PodDisruptionBudget": pathSegment,
}

// longestNames has the kinds whose names go into labels, or into the names of what they create.
var longestNames = map[string]int{"Job": 63, "CronJob": 52}

// checkName checks an object's name and generateName. It is not among the constraints
// of ObjectMeta, since those also apply to templates, which need no name.
func checkName(object *value) {
	meta := object.get("metadata")
	name := meta.get("name")
	prefix := meta.get("generateName")
	if !name.changed() && !prefix.changed() {
		return
	}
	valid := dnsSubdomain
	longest := 0
	if kind := object.report.kind; kind.Builtin {
		longest = longestNames[kind.Kind]
		if special := nameFormats[kind.Kind]; special != nil {
			valid = special
		}
	}
	name.conform(valid, name.node)
	if prefix.present() {
		prefix.conform(prefixFormat(object.report, valid), prefix.node)
	} else {
		name.require(isRequired)
	}
	if longest > 0 && len(name.text()) > longest {
		name.refuse(fmt.Sprintf("must be at most %d characters", longest))
	}
}

// uncheckedOnUpdateSince has the kinds whose own rules for names apply only to a
// new object, each with the oldest version of Kubernetes in which that was seen.
var uncheckedOnUpdateSince = map[string]int{
	"CronJob": 30, "Deployment": 30, "HorizontalPodAutoscaler": 30, "PodTemplate": 30, "StatefulSet": 30,
	"DaemonSet": 34, "ReplicaSet": 34, "Service": 34,
}

// prefixFormat returns the format of generateName, given that of the name.
func prefixFormat(r *report, name format) format {
	since, listed := uncheckedOnUpdateSince[r.kind.Kind]
	isUnchecked := !r.kind.Builtin || (listed && r.minor >= since)
	if r.isUpdate() && isUnchecked {
		return nameFormat(content.IsPathSegmentPrefix, `no "/" or "%"`)
	}
	return asPrefix(name)
}
