package rule

import (
	"errors"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// checkLiterals reports what a step writes that no object could have, unless
// another step of the rule may put it right.
func (p *planner) checkLiterals(plan *Plan, sources []stepSource) {
	for i, step := range plan.Steps {
		if step.Action == ActionRemove {
			continue
		}
		others := slices.Delete(slices.Clone(plan.Steps), i, i+1)
		check := validity.FragmentCheck{Kind: p.kind, Overwrites: step.Action == ActionSet, InPod: step.Target != v1alpha1.TargetObject}
		for _, mistake := range check.Mistakes(step.Fragment) {
			keys := slices.Concat(step.SelfPath(step.Paths[0]).MapKeys(), mistake.MendedAt)
			if validity.IsUnchecked(p.kind, keys) {
				continue
			}
			if !slices.ContainsFunc(others, func(other *Step) bool { return other.MayChange(keys) }) {
				p.report(place(sources[i].fragmentAt, mistake.At...), errors.New(mistake.Reason))
			}
		}
	}
}
