// Package exempt says which objects no rule may touch: those that Kubernetes has marked,
// those that opt out, and those in excluded namespaces. The engine, the webhook's
// registration, exported policies and the commands all take it from here.
package exempt

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Mark is a field by which Kubernetes shows that an object must stay as it is.
type Mark struct {
	// Kind is the only kind that can have the mark. It is empty if any kind can.
	Kind kubeschema.GroupKind
	Path []string
	// Reason says why an object with the mark is left alone.
	Reason string
	// Condition names the matchCondition that an object does not have the mark.
	Condition string
	// OnNewObjects is set if an object can be created with the mark.
	OnNewObjects bool

	// nullCounts is set for an entry of a map, where the API server reads null as "".
	nullCounts bool
}

// Marks are all the marks that there are.
var Marks = []Mark{{
	Path:      []string{"metadata", "deletionTimestamp"},
	Reason:    "the object is being deleted",
	Condition: "not-being-deleted",
}, {
	Kind:         kubeschema.PodKind,
	Path:         []string{"metadata", "annotations", corev1.MirrorPodAnnotationKey},
	Reason:       "the object is a mirror pod",
	Condition:    "not-a-mirror-pod",
	OnNewObjects: true,
	nullCounts:   true,
}}

// AppliesTo reports whether an object of a kind can have the mark.
func (m Mark) AppliesTo(kind kubeschema.GroupKind) bool { return m.Kind.Empty() || m.Kind == kind }

func (m Mark) isOn(object *jsontree.Node) bool {
	value := object.Get(m.Path...)
	if m.nullCounts {
		return value != nil
	}
	return !value.IsNull()
}

// Reason returns the reason of the first mark that an object has, or "" if it has none.
func Reason(kind kubeschema.GroupKind, object *jsontree.Node) string {
	for _, mark := range Marks {
		if mark.AppliesTo(kind) && mark.isOn(object) {
			return mark.Reason
		}
	}
	return ""
}

// OptOutValue is the value that the opt-out label must have.
const OptOutValue = "true"

// OptsOut reports whether an object or a pod template opts out by a label. If label is empty, none does.
func OptsOut(object *jsontree.Node, label string) bool {
	return label != "" && object.Get("metadata", "labels", label).Text() == OptOutValue
}

// LabelsOptOut is OptsOut for labels that are already decoded, as a namespace's are.
func LabelsOptOut(labels map[string]string, label string) bool {
	return label != "" && labels[label] == OptOutValue
}

// Exclusions are what an installation chooses to leave alone. The chart puts them in the
// webhook's selectors, so a command that stands in for the API server must apply them itself.
type Exclusions struct {
	// Namespaces are excluded by name. So is kube-system, always: the cluster's own
	// components must be able to start when the webhook is down or a rule is wrong.
	Namespaces []string
	// OptOutLabel is the label by which objects, pod templates and namespaces opt out. It may be empty.
	OptOutLabel string
}

func (e Exclusions) excludedNames() []string {
	names := append([]string{metav1.NamespaceSystem}, e.Namespaces...)
	slices.Sort(names)
	return slices.Compact(names)
}

// Excludes reports whether a namespace is excluded by its name.
func (e Exclusions) Excludes(namespace string) bool {
	return slices.Contains(e.excludedNames(), namespace)
}

// ObjectSelector selects the objects that do not opt out.
func (e Exclusions) ObjectSelector() *metav1.LabelSelector {
	selector := &metav1.LabelSelector{}
	if e.OptOutLabel != "" {
		selector.MatchExpressions = append(selector.MatchExpressions, notIn(e.OptOutLabel, OptOutValue))
	}
	return selector
}

// NamespaceSelector selects the namespaces that are not excluded and do not opt out.
func (e Exclusions) NamespaceSelector() *metav1.LabelSelector {
	selector := e.ObjectSelector()
	selector.MatchExpressions = slices.Insert(selector.MatchExpressions, 0, notIn(corev1.LabelMetadataName, e.excludedNames()...))
	return selector
}

func notIn(key string, values ...string) metav1.LabelSelectorRequirement {
	return metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpNotIn, Values: values}
}
