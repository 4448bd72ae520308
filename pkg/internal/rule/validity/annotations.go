package validity

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"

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
	isPlain := err == nil && (cost.is("0") || !slices.Contains([]byte("+0"), cost.text()[0]))
	if !isPlain {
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
	if json.Unmarshal([]byte(annotation.text()), &tolerations) != nil {
		annotation.refuse(reason)
		return
	}
	t := kubeschema.FromGo(reflect.TypeFor[corev1.Toleration]())
	for _, toleration := range tolerations {
		node, _ := jsontree.FromValue(toleration) // A struct that was decoded can be encoded.
		valid := true
		merge.Builder{Report: func(jsontree.Pointer, error) { valid = false }}.Build(node, t, nil)
		own := &value{report: &report{kind: pod.report.kind, minor: pod.report.minor}, t: t, node: node}
		for _, field := range own.entries() {
			field.checkFormats(tolerationFormats[field.key], nil)
		}
		tolerationIsCoherent(own)
		if !valid || own.report.problems != nil {
			annotation.refuse(reason)
			return
		}
	}
}

// onlyStaticPodsAreMirrored also stands for the ServiceAccount plugin, which has
// given a Pod an account before any webhook sees it, and refuses one in a mirror pod.
func onlyStaticPodsAreMirrored(pod *value) {
	node, account := pod.get("spec", "nodeName"), pod.get("spec", "serviceAccountName")
	if isPod(pod) || !node.present() || account.present() {
		pod.get("metadata", "annotations", corev1.MirrorPodAnnotationKey).forbid("is for the kubelet's static pods", node, account)
	}
}
