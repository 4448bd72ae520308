package clusterpolicy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// autogenKinds returns the workloads on whose templates Kyverno also runs the policy's rules for Pod.
func autogenKinds(top draft.Field) []kubeschema.GroupKind {
	if !allowsAutogen(top.Get("spec")) {
		return nil
	}
	annotation := top.Get("metadata", "annotations", "pod-policies.kyverno.io/autogen-controllers")
	switch {
	case !annotation.IsSet(), annotation.Text() == "all":
		return kubeschema.Workloads()
	case annotation.Text() == "none", annotation.Text() == "":
		return nil
	}
	var kinds []kubeschema.GroupKind
	for name := range strings.SplitSeq(annotation.Text(), ",") {
		i := slices.IndexFunc(kubeschema.Workloads(), func(kind kubeschema.GroupKind) bool { return kind.Kind == name })
		if i < 0 {
			annotation.Refuse(fmt.Sprintf("%q is not a built-in workload", name), "take it out, since the rule for Pod covers that kind's Pods")
			continue
		}
		kinds = append(kinds, kubeschema.Workloads()[i])
	}
	return kinds
}

// allowsAutogen reports whether none of a policy's rules, of whatever sort, has something that Kyverno cannot carry over to a template.
func allowsAutogen(spec draft.Field) bool {
	for _, r := range spec.Get("rules").Items() {
		if sortOf(r) == "generate" || hasJSONPatch(r.Get("mutate")) {
			return false
		}
		if slices.ContainsFunc(slices.Concat(filtersOf(r.Get("match")), filtersOf(r.Get("exclude"))), picksPods) {
			return false
		}
	}
	return true
}

func filtersOf(side draft.Field) []draft.Field {
	return slices.Concat([]draft.Field{side}, side.Get("any").Items(), side.Get("all").Items())
}

func isPod(name string) bool { return splitKind(name).kind == kubeschema.PodKind.Kind }

func hasJSONPatch(mutate draft.Field) bool {
	return mutate.Get("patchesJson6902").Text() != "" || slices.ContainsFunc(mutate.Get("foreach").Items(), hasJSONPatch)
}

// picksPods reports whether a filter goes by what a Pod does not share with its workload, or lists Pod among other kinds.
func picksPods(filter draft.Field) bool {
	resources := filter.Get("resources")
	kinds := resources.Get("kinds").Strings()
	byName := resources.Get("name").Text() != "" || len(resources.Get("names").Items()) > 0
	byMetadata := resources.Get("selector").IsSet() || resources.Get("annotations").IsSet()
	isAmongOthers := len(kinds) > 1 && slices.ContainsFunc(kinds, isPod)
	return byName || byMetadata || isAmongOthers
}

// isGenerated reports whether Kyverno takes a rule for one of autogen's. Its old releases stored those in the spec.
func isGenerated(r draft.Field) bool { return strings.HasPrefix(r.Get("name").Text(), "autogen-") }

// runsAutogen reports whether autogen makes any rules for the policy. Kyverno then drops those that it has made before.
func runsAutogen(top draft.Field) bool {
	return slices.ContainsFunc(top.Get("spec", "rules").Items(), func(r draft.Field) bool {
		return !isGenerated(r) && slices.ContainsFunc(filtersOf(r.Get("match")), func(filter draft.Field) bool {
			return slices.ContainsFunc(filter.Get("resources", "kinds").Strings(), isPod)
		})
	}) && autogenKinds(top) != nil
}
