package rule

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func (c *checker) kinds(spec v1alpha1.MutationSpec, catalog *kubeschema.Catalog) []*kubeschema.Kind {
	if len(spec.Match.Kinds) == 0 {
		c.reportf(place(atMatch, "kinds"), "a rule needs at least one kind")
	}
	named, wildcards := c.matchedKinds(spec.Match)
	if wildcards == nil {
		return c.kindsWithPods(named, spec.PodTemplatePath, catalog)
	}
	c.checkBesideWildcard(spec)
	kinds := c.kindsWithPods(named, "", catalog)
	for _, wildcard := range wildcards {
		kinds = append(kinds, wildcard.StandIn())
	}
	return kinds
}

// misfit is a kind that a rule fits in no version.
type misfit struct {
	kind     *kubeschema.Kind
	problems Problems
}

// plan compiles the steps for each version of each kind. A rule that fits some
// version of a kind loads, and fails on requests in the others. One that writes
// what only this cluster lacks loads too, and does not run on that kind.
func (c *checker) plan(r *Rule, steps []stepSource) {
	r.plans = map[kubeschema.GroupKind][]*Plan{}
	matched := slices.Clone(r.Kinds)
	r.standIns = slices.DeleteFunc(slices.Clone(r.Kinds), func(kind *kubeschema.Kind) bool { return !kind.IsStandIn() })
	if r.HasWildcard() {
		r.ExcludedKinds = excludedKinds(r.Spec.Match)
		steps = c.metadataSteps(steps)
	}
	var misfits []misfit
	for _, kind := range matched {
		for _, version := range kind.Versions {
			r.plans[kind.GroupKind] = append(r.plans[kind.GroupKind], c.planVersion(r, kind, version, steps))
		}
		plans := r.plans[kind.GroupKind]
		if slices.ContainsFunc(plans, func(plan *Plan) bool { return plan.Err == nil }) {
			continue
		}
		if unsupported := unsupportedProblems(plans); unsupported != nil {
			r.leaveOut(kind, unsupported)
			continue
		}
		problems, _ := errors.AsType[Problems](plans[0].Err)
		misfits = append(misfits, misfit{kind, problems})
	}

	fitsSomeKind := len(misfits) < len(r.Kinds)
	onlyCRDsMisfit := !slices.ContainsFunc(misfits, func(m misfit) bool { return m.kind.Builtin || m.kind.IsStandIn() })
	if c.deployed && fitsSomeKind && onlyCRDsMisfit {
		for _, m := range misfits {
			r.leaveOut(m.kind, m.problems)
		}
		return
	}
	c.reportMisfits(misfits, len(matched))
}

// nameOf returns a kind, or the wildcard that it stands in for, as a rule has it.
func nameOf(kind *kubeschema.Kind) string {
	if kind.IsStandIn() {
		return wildcardOf(kind).String()
	}
	return kind.String()
}

// reportMisfits reports each problem once, and names its kinds unless every matched kind has it.
func (c *checker) reportMisfits(misfits []misfit, matched int) {
	var problems Problems
	kindsWith := map[Problem][]string{}
	for _, m := range misfits {
		for _, problem := range m.problems {
			if kindsWith[problem] == nil {
				problems = append(problems, problem)
			}
			kindsWith[problem] = slices.Compact(append(kindsWith[problem], nameOf(m.kind)))
		}
	}
	for _, problem := range problems {
		if kinds := kindsWith[problem]; len(kinds) < matched {
			problem.Message += fmt.Sprintf(" (for %s)", strings.Join(kinds, ", "))
		}
		c.problems = append(c.problems, problem)
	}
}
