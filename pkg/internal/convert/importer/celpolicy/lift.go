package celpolicy

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/operators"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// liftIntoMatch moves the conditions on names and namespaces to the fields that a match has for those.
func liftIntoMatch(made *draft.Rule, kind *kubeschema.Kind) {
	match := &made.Match
	made.When = slices.DeleteFunc(made.When, func(condition expr) bool {
		if names, ok := choicesOf(condition, requestName()); ok && match.Names == nil {
			match.Names = names
			return true
		}
		if kind.Scope != kubeschema.Namespaced {
			return false
		}
		if names, ok := choicesOf(condition, requestNamespace()); ok && match.Namespaces == nil {
			match.Namespaces = names
			return true
		}
		names, ok := choicesOf(celsyntax.Not(condition), requestNamespace())
		match.ExcludeNamespaces = append(match.ExcludeNamespaces, names...)
		return ok
	})
	if match.NamespaceSelector == nil || kind.IsStandIn() {
		return
	}
	selector := match.NamespaceSelector.DeepCopy()
	if name := selector.MatchLabels[corev1.LabelMetadataName]; isPlainName(name) && match.Namespaces == nil {
		match.Namespaces = []string{name}
		delete(selector.MatchLabels, corev1.LabelMetadataName)
	}
	selector.MatchExpressions = slices.DeleteFunc(selector.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool {
		switch {
		case r.Key != corev1.LabelMetadataName || len(r.Values) == 0 || slices.ContainsFunc(r.Values, func(name string) bool { return !isPlainName(name) }):
			return false
		case r.Operator == metav1.LabelSelectorOpIn && match.Namespaces == nil:
			match.Namespaces = r.Values
		case r.Operator == metav1.LabelSelectorOpNotIn:
			match.ExcludeNamespaces = append(match.ExcludeNamespaces, r.Values...)
		default:
			return false
		}
		return true
	})
	match.NamespaceSelector = selector
	if len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		match.NamespaceSelector = nil
	}
}

// isPlainName reports whether a text is a glob that matches only itself.
func isPlainName(name string) bool { return name != "" && !strings.Contains(name, "*") }

// choicesOf returns the names of which a condition requires a subject to be one.
func choicesOf(condition, subject expr) ([]string, bool) {
	var names []string
	for _, option := range celsyntax.Operands(operators.LogicalOr, condition) {
		function, args := operator(option)
		if function != operators.Equals && function != operators.In || !celsyntax.Same(args[0], subject) {
			return nil, false
		}
		choices := args[1:]
		if function == operators.In {
			choices, _ = itemsOf(args[1])
		}
		for _, choice := range choices {
			name, _ := celsyntax.Text(choice)
			if !isPlainName(name) {
				return nil, false
			}
			names = append(names, name)
		}
		if len(choices) == 0 {
			return nil, false
		}
	}
	return names, true
}
