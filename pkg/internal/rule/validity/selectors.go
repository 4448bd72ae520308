package validity

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

func selectors() concern {
	return concern{
		reflect.TypeFor[metav1.LabelSelector](): {
			formats:    formats{"matchLabels": labelValue},
			keyFormats: formats{"matchLabels": qualifiedName},
		},
		reflect.TypeFor[metav1.LabelSelectorRequirement](): {
			required: fields{"key", "operator"},
			formats:  formats{"key": qualifiedName, "values": labelValue},
			checks:   []check{{run: valuesSuitOperator}},
		},
	}
}

// valuesSuitOperator serves the requirements of both label and node selectors.
func valuesSuitOperator(requirement *value) {
	operator := requirement.get("operator")
	values := requirement.get("values")
	switch operator.text() {
	case "In", "NotIn":
		values.require("is required with "+operator.text(), operator)
	case "Exists", "DoesNotExist":
		values.forbid("must be empty with "+operator.text(), operator)
	case "Gt", "Lt":
		if len(values.items()) != 1 {
			values.refuse("must have exactly one item with "+operator.text(), operator)
		}
	}
}

// SelectorProblems is Problems for one concern alone: that a workload's
// selector must match the labels of its template.
func (w *Write) SelectorProblems(edited *jsontree.Node) []Problem {
	before := w.root(nil, w.Object)
	after := w.root(w.Object, edited)
	selectorMatchesTemplate(before)
	selectorMatchesTemplate(after)
	return slices.DeleteFunc(after.report.problems, SetOf(before.report.problems).Has)
}

// selectorMatchesTemplate starts from the top of an object, so that it finds a custom kind's selector too.
func selectorMatchesTemplate(object *value) {
	for _, path := range object.report.kind.PodPaths {
		// A selector is beside its template, so neither a Pod nor a list's own item has one.
		if len(path) > 0 && !path[len(path)-1].Items() {
			object.visit(path, matchesSelectorBeside)
		}
	}
}

func matchesSelectorBeside(template *value) {
	if !template.report.kind.IsPod(template.node) {
		return
	}
	selector := template.parent.get("selector")
	podLabels := template.get("metadata", "labels")
	if selector.node == selector.original && podLabels.node == podLabels.original {
		return
	}
	has := labels.Set(podLabels.node.Strings())
	for _, requirement := range requirementsOf(selector.node) {
		if !requirement.Matches(has) {
			reason := fmt.Sprintf("the label %s would no longer match %s", requirement.Key(), selector.path())
			podLabels.refuse(reason, selector)
			podLabels.report.redact("would no longer match the selector")
		}
	}
}

// requirementsOf returns the requirements of a selector. A custom kind may have a
// selector of another form, which is taken to have none.
func requirementsOf(selector *jsontree.Node) labels.Requirements {
	var written metav1.LabelSelector
	if err := json.Unmarshal(selector.JSON(), &written); err != nil {
		return nil
	}
	// A ReplicationController's selector is a plain map.
	if written.Size() == 0 {
		if err := json.Unmarshal(selector.JSON(), &written.MatchLabels); err != nil {
			return nil
		}
	}
	parsed, err := metav1.LabelSelectorAsSelector(&written)
	if err != nil {
		return nil
	}
	requirements, _ := parsed.Requirements()
	return requirements
}
