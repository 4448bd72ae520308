package validity

import (
	"fmt"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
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
	const limit = int64(apivalidation.TotalAnnotationSizeLimitB)
	for _, annotation := range overflow(meta.get("annotations").entries(), limit, size) {
		annotation.refuse(fmt.Sprintf("the annotations would be more than %d bytes in all", limit))
	}
}

func finalizersHaveDomains(meta *value) {
	finalizers := meta.get("finalizers").items()
	// The API server only warns of a custom object's finalizers, and never looks at those
	// of a PodDisruptionBudget. Those of any pod template end up in a Pod, where it does.
	kind := meta.report.kind
	inTemplate := meta.parent != nil && meta.parent.t.Model == podTemplateModel
	isChecked := inTemplate || (kind.Builtin && kind.Kind != "PodDisruptionBudget")
	for _, finalizer := range finalizers {
		standard := finalizer.is(string(corev1.FinalizerKubernetes), metav1.FinalizerOrphanDependents, metav1.FinalizerDeleteDependents)
		if isChecked && !standard && !strings.Contains(finalizer.text(), "/") {
			finalizer.refuse(fmt.Sprintf("needs a domain, as in %.80q", "example.com/"+finalizer.text()))
			finalizer.report.redact("needs a domain")
		}
	}
	named := byText(finalizers)
	orphan := named[metav1.FinalizerOrphanDependents]
	foreground := named[metav1.FinalizerDeleteDependents]
	if orphan != nil && foreground != nil {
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
	version := owner.get("apiVersion")
	kind := owner.get("kind")
	if version.is("v1") && kind.is("Event") {
		kind.refuse("an Event cannot be an owner", version)
	}
}
