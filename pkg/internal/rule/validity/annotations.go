package validity

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// podAnnotations is the concern of the annotations that the API server reads in
// a pod. Those of seccomp and AppArmor are with the rest of security.
func podAnnotations() concern {
	ofPodOrTemplate := constraints{checks: []check{
		{deletionCostIsANumber, fields{"metadata"}},
		{annotatedTolerationsAreValid, fields{"metadata"}},
		{run: onlyStaticPodsAreMirrored},
	}}
	return concern{reflect.TypeFor[corev1.Pod](): ofPodOrTemplate, podTemplateModel: ofPodOrTemplate}
}

func deletionCostIsANumber(pod *value) {
	cost := pod.get("metadata", "annotations", corev1.PodDeletionCost)
	_, err := strconv.ParseInt(cost.text(), 10, 32)
	// The API server also refuses a plus sign and leading zeros, which ParseInt accepts.
	hasSign := strings.HasPrefix(cost.text(), "+")
	hasLeadingZero := strings.HasPrefix(cost.text(), "0") && !cost.is("0")
	if err != nil || hasSign || hasLeadingZero {
		cost.forbid("must be a 32-bit integer")
	}
}

func annotatedTolerationsAreValid(pod *value) {
	const reason = "must be a JSON list of valid tolerations"
	annotation := pod.get("metadata", "annotations", corev1.TolerationsAnnotationKey)
	if annotation.blank() {
		return
	}
	var tolerations []corev1.Toleration
	if err := json.Unmarshal([]byte(annotation.text()), &tolerations); err != nil {
		annotation.refuse(reason)
		return
	}
	for _, toleration := range tolerations {
		if !isValidToleration(toleration, pod.report) {
			annotation.refuse(reason)
			return
		}
	}
}

// isValidToleration checks a toleration that is not part of the object. Its problems
// go into a report of their own, since they have no path that a message could name.
func isValidToleration(toleration corev1.Toleration, ofPod *report) bool {
	t := kubeschema.FromGo(reflect.TypeFor[corev1.Toleration]())
	node, _ := jsontree.FromValue(toleration) // A struct that was decoded can be encoded.
	fitsType := true
	builder := merge.Builder{Report: func(jsontree.Pointer, error) { fitsType = false }}
	builder.Build(node, t, nil)

	r := &report{kind: ofPod.kind, minor: ofPod.minor}
	v := &value{report: r, t: t, node: node}
	for _, field := range v.entries() {
		field.checkFormats(tolerationFormats[field.key], nil)
	}
	tolerationIsCoherent(v)
	return fitsType && r.problems == nil
}

// onlyStaticPodsAreMirrored also stands for the ServiceAccount plugin, which has
// given a Pod an account before any webhook sees it, and refuses one in a mirror pod.
func onlyStaticPodsAreMirrored(pod *value) {
	node := pod.get("spec", "nodeName")
	account := pod.get("spec", "serviceAccountName")
	if isPod(pod) || !node.present() || account.present() {
		mirror := pod.get("metadata", "annotations", corev1.MirrorPodAnnotationKey)
		mirror.forbid("is for the kubelet's static pods", node, account)
	}
}
