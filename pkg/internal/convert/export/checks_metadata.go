package export

import (
	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

func (e *edit) isOwnMetadata() bool { return e.keys[0][0] == "metadata" }

// labelIsFree keeps clear of the labels that a selector depends on.
func labelIsFree(e *edit) {
	if !e.isOwnMetadata() {
		e.unsupported("a label of an embedded object")
	}
	e.holdIfClaimed()
	if e.plan.Kind.GroupKind != kubeschema.PodKind || e.value == nil {
		return
	}
	// For each of a new Pod's labels in matchLabelKeys, the API server adds to the selector, which must not have the key yet.
	key := quote(e.key)
	selected := code("t.?labelSelector.?matchLabels[?$1].hasValue() || t.?labelSelector.?matchExpressions.orValue([]).exists(r, r.key == $1)", key)
	clashes := exists(e.selectorTerms(), "t", and(code("$1 in t.?matchLabelKeys.orValue([])", key), selected))
	e.avoid(and(isCreate, not(e.current.has()), clashes), "is in both matchLabelKeys and labelSelector")
}

// selectorTerms returns the parts of a Pod that can have matchLabelKeys.
func (e *edit) selectorTerms() expr {
	lists := []expr{e.object().get("spec", "topologySpreadConstraints").or(emptyList)}
	for _, key := range []string{"podAffinity", "podAntiAffinity"} {
		affinity := e.object().get("spec", "affinity", key)
		preferred := affinity.get("preferredDuringSchedulingIgnoredDuringExecution").or(emptyList)
		lists = append(lists, affinity.get("requiredDuringSchedulingIgnoredDuringExecution").or(emptyList), code("$1.map(t, t.podAffinityTerm)", preferred))
	}
	return e.share("selectorTerms", "("+join(lists, " + ")+")")
}

func annotationFits(e *edit) {
	switch {
	case !e.isOwnMetadata():
		e.unsupported("an annotation of an embedded object")
	case validity.IsWellKnownKey(e.key) || e.key != "data" && kubeschema.IsSpelling(e.key):
		e.unsupported("an annotation that the API server reads")
	case e.value != nil:
		annotations := e.object().get("metadata", "annotations").or("{}")
		size := code("$1.transformList(key, text, size(key) + size(bytes(text))).sum()", annotations)
		e.avoid(e.overflows("annotationBytes", size, apivalidation.TotalAnnotationSizeLimitB, true), "the annotations would be too large")
	}
}

func dataFits(e *edit) {
	if e.value == nil {
		return
	}
	binary := e.object().get("binaryData")
	e.avoid(binary.get(e.key).has(), "the key is in binaryData too")
	size := code("$1.transformList(key, text, size(bytes(text))).sum() + $2.transformList(key, text, size(text) * 3 / 4).sum()",
		e.object().get("data").or("{}"), binary.or("{}"))
	e.avoid(e.overflows("dataBytes", size, corev1.MaxSecretSize, false), "the data would be too large")
}

// overflows tests whether a map would pass a limit on its size, with the step's entries up to this one added to it.
func (e *edit) overflows(name string, size expr, limit int, keysCount bool) expr {
	total := []expr{e.share(name, size)}
	for _, field := range e.siblings.Fields {
		if keysCount {
			limit -= len(field.Key)
		}
		if field.Value.Literal != nil {
			limit -= len(field.Value.Literal.Text())
		} else {
			value, present := e.result(field.Value, e.source)
			total = append(total, choose(present, code("size(bytes($1))", value), "0"))
		}
		if field.Key == e.key {
			break
		}
	}
	return code("$1 > $2", join(total, " + "), number(limit))
}
