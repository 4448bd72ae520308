package guard

import (
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
)

// PartsSelector reports whether the change leaves a workload's selector not
// matching its template's labels, where they agreed as sent.
func (w Write) PartsSelector(mutated *jsontree.Node) bool {
	if w.template() == nil || len(w.Kind.PodPath) == 0 {
		return false
	}
	selectorPath := w.Kind.SelectorPath()
	labelsPath := slices.Concat(w.Kind.PodPath, []string{"metadata", "labels"})
	sentSelector, sentLabels := w.Sent.Get(selectorPath...), w.Sent.Get(labelsPath...)
	selector, podLabels := mutated.Get(selectorPath...), mutated.Get(labelsPath...)
	if selector == sentSelector && podLabels == sentLabels {
		return false
	}
	return !selects(selector, podLabels) && selects(sentSelector, sentLabels)
}

// selects takes a selector that it cannot read, as a custom kind may have, to match.
func selects(selector, podLabels *jsontree.Node) bool {
	var written metav1.LabelSelector
	if json.Unmarshal(selector.JSON(), &written) != nil {
		return true
	}
	// A ReplicationController's selector is a plain map.
	if written.Size() == 0 && json.Unmarshal(selector.JSON(), &written.MatchLabels) != nil {
		return true
	}
	parsed, err := metav1.LabelSelectorAsSelector(&written)
	return err != nil || parsed.Matches(labels.Set(podLabels.Strings()))
}
