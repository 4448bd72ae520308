package validity

import (
	"fmt"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func metadata() concern {
	return concern{
		reflect.TypeFor[metav1.ObjectMeta](): {
			formats: formats{"finalizers": qualifiedName},
			checks: []check{
				{annotationsFit, fields{"annotations"}},
				{finalizersHaveDomains, fields{"finalizers"}},
				{atMostOneController, fields{"ownerReferences"}},
			},
		},
		reflect.TypeFor[metav1.OwnerReference](): {
			required: fields{"apiVersion", "kind", "name", "uid"},
			formats:  formats{"apiVersion": groupVersion},
			checks:   []check{{run: eventsOwnNothing}},
		},
	}
}

func annotationsFit(meta *value) {
	size := func(annotation *value) int64 { return int64(len(annotation.key) + len(annotation.text())) }
	for _, annotation := range overflow(meta.get("annotations").entries(), int64(apivalidation.TotalAnnotationSizeLimitB), size) {
		annotation.refuse(fmt.Sprintf("the annotations would be more than %d bytes in all", apivalidation.TotalAnnotationSizeLimitB))
	}
}

func finalizersHaveDomains(meta *value) {
	finalizers := meta.get("finalizers").items()
	// The API server only warns of a custom object's own, and never looks at a disruption budget's.
	kind := meta.report.kind
	isChecked := kind.Builtin && kind.Kind != "PodDisruptionBudget" || meta.parent != nil && meta.parent.t.Model == podTemplateModel
	for _, finalizer := range finalizers {
		standard := finalizer.is(string(corev1.FinalizerKubernetes), metav1.FinalizerOrphanDependents, metav1.FinalizerDeleteDependents)
		if isChecked && !standard && !strings.Contains(finalizer.text(), "/") {
			finalizer.refuse(fmt.Sprintf("needs a domain, as in %.80q", "example.com/"+finalizer.text()))
			finalizer.report.redact("needs a domain")
		}
	}
	named := byText(finalizers)
	if orphan, foreground := named[metav1.FinalizerOrphanDependents], named[metav1.FinalizerDeleteDependents]; orphan != nil && foreground != nil {
		foreground.refuse("cannot stand beside "+metav1.FinalizerOrphanDependents, orphan)
	}
}

func atMostOneController(meta *value) {
	var controllers []*value
	for _, controller := range each(meta.get("ownerReferences").items(), "controller") {
		if controller.isTrue() {
			controllers = append(controllers, controller)
		}
	}
	refuseRepeats(controllers, "only one owner can be the controller")
}

func groupVersion(scalar *jsontree.Node) string {
	if strings.Count(scalar.Text(), "/") > 1 || strings.HasSuffix(scalar.Text(), "/") {
		return kubeschema.Describe(scalar) + " is not a version such as v1 or apps/v1"
	}
	return ""
}

func eventsOwnNothing(owner *value) {
	if version, kind := owner.get("apiVersion"), owner.get("kind"); version.is("v1") && kind.is("Event") {
		kind.refuse("an Event cannot be an owner", version)
	}
}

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

// checkName is for the top of an object, since templates have metadata too.
func checkName(object *value) {
	meta := object.get("metadata")
	name, prefix := meta.get("name"), meta.get("generateName")
	if !name.changed() && !prefix.changed() {
		return
	}
	valid, longest := dnsSubdomain, 0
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
	isUnchecked := !r.kind.Builtin || listed && r.minor >= since
	if r.stored != nil && isUnchecked {
		return nameFormat(content.IsPathSegmentPrefix, `no "/" or "%"`)
	}
	return asPrefix(name)
}

// spellingsAgree finds a field and its annotation that the API server compares.
func spellingsAgree(object *value) {
	r := object.report
	if r.stored != nil && len(r.kind.PodPath) == 0 {
		return // It compares them only in a new object, as a template's Pods are.
	}
	for _, s := range r.kind.Spellings(object.node) {
		field, other := r.locator.Get(object.t, object.node, s.Field), r.locator.Get(object.t, object.node, s.Other)
		if s.Winner == kubeschema.NeitherWins && !field.IsNull() && !s.Agree(field, other) {
			r.problems = append(r.problems, problemAt(s.Field, fmt.Sprintf("disagrees with %s", s.Other), s.Other))
			r.redact("disagrees with another spelling of the same setting")
		}
	}
}
