// Package lint finds rules that load, but will not do what their author hopes.
package lint

import (
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// Check returns warnings, in the order that the rules run.
func Check(rules *rule.Set) []rule.Problem {
	earlier := conflicts{}
	// Each check returns a warning about one write, or "".
	checks := []func(write) string{
		earlier.add, earlier.addChoice, defaultedFirst, itemAddedFirst, replacesObjects, removesNothing, knativeRefusal, wildcardName,
	}
	var warnings []rule.Problem
	for _, r := range rules.Rules() {
		warnings = append(warnings, unreachable(r)...)
		warnings = append(warnings, removesMore(r)...)
		warnings = append(warnings, OverwritesTemplate(r)...)
		for _, w := range writesOf(r) {
			for _, check := range checks {
				if message := check(w); message != "" {
					warnings = append(warnings, r.Definition.Problem(w.At(), message))
				}
			}
		}
	}
	return withoutRepeats(warnings)
}

// withoutRepeats is needed because a rule with several kinds makes each of its writes once for each.
func withoutRepeats(warnings []rule.Problem) []rule.Problem {
	var distinct []rule.Problem
	seen := map[rule.Problem]bool{}
	for _, warning := range warnings {
		if !seen[warning] {
			seen[warning] = true
			distinct = append(distinct, warning)
		}
	}
	return distinct
}

// replacesObjects warns of a set that looks as if it added items, and wipes the user's own.
func replacesObjects(w write) string {
	isObject := func(item *merge.Fragment) bool { return item.Kind == jsontree.Object && item.Expr == nil }
	if w.step.Action != rule.ActionSet || w.InUnknownItem || w.Value.Type.Identity != nil || !slices.ContainsFunc(w.Value.Items, isObject) {
		return ""
	}
	return "the items of this list have no identity, so set replaces all of the object's own; " +
		"add to it with an expression or, to replace it on purpose, remove it and then default it"
}

// wildcardName warns of a list item that is named as if to stand for several.
func wildcardName(w write) string {
	if !w.InNewItem || w.Key() != "name" || !strings.Contains(w.Value.Scalar.Text(), "*") {
		return ""
	}
	return "a name in a fragment is no glob, so this adds an item of that very name; use each, or target: Containers"
}

// knativeRefusal warns of a list that Knative forbids, and not again of each item.
func knativeRefusal(w write) string {
	if w.Parent != nil && w.Parent.Value.Kind == jsontree.Array {
		return ""
	}
	return w.kind.KnativeRefusal(w.path.MapKeys())
}
