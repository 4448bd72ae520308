// Package lint finds rules that load, but will not do what their author hopes.
package lint

import (
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
)

// Check returns warnings, in the order that the rules run.
func Check(rules *rule.Set) []rule.Problem {
	var warnings []rule.Problem
	// A rule with several kinds makes each of its writes once for each.
	seen := map[rule.Problem]bool{}
	earlier := conflicts{}
	for _, r := range rules.Rules() {
		for _, w := range writesOf(r) {
			for _, message := range []string{earlier.add(w), earlier.addChoice(w), defaultedFirst(w), knativeRefusal(w), wildcardName(w)} {
				if message == "" {
					continue
				}
				if warning := r.Definition.Problem(w.at, message); !seen[warning] {
					seen[warning], warnings = true, append(warnings, warning)
				}
			}
		}
	}
	return warnings
}

// wildcardName warns of a list item that is named as if to stand for several.
func wildcardName(w write) string {
	if !w.inNewItem || w.path[len(w.path)-1].Key != "name" || !strings.Contains(w.value.Scalar.Text(), "*") {
		return ""
	}
	return "a name in a fragment is no glob, so this adds an item of that very name; use each, or target: Containers"
}

// knativeRefusal warns of a list that Knative forbids, and not again of each item.
func knativeRefusal(w write) string {
	if w.parent != nil && w.parent.Kind == jsontree.Array {
		return ""
	}
	return w.kind.KnativeRefusal(w.keys())
}

// defaultedFirst warns of a default for a field that is never absent at admission.
func defaultedFirst(w write) string {
	if w.step.Action != rule.ActionDefault || w.inNewItem || w.parent == nil || !w.isLeaf() {
		return ""
	}
	defaulted := func(key string) bool {
		field := w.parent.Type.Fields[key]
		return field != nil && field.Defaulted
	}
	key := w.path[len(w.path)-1].Key
	if !defaulted(key) {
		return ""
	}
	// A map with more in it, such as a whole probe, is written in full where it is absent.
	parentExists := w.parent == w.step.Fragment || w.path[len(w.path)-2].Key == "spec"
	if !parentExists && slices.ContainsFunc(w.parent.Fields, func(f merge.Field) bool { return !defaulted(f.Key) }) {
		return ""
	}
	what := "fills this in"
	if value := w.parent.Type.Fields[key].Default; value != nil {
		what += " with " + schema.Describe(value)
	}
	return "the API server " + what + " before admission, so default never finds it absent; use set, with a when to spare other values"
}
