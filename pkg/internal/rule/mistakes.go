package rule

import (
	"errors"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/validity"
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
			keys := slices.Concat(step.start(step.Paths[0]), mistake.MendedAt)
			if validity.IsUnchecked(p.kind, keys) {
				continue
			}
			if !slices.ContainsFunc(others, func(other *Step) bool { return other.mayWrite(keys) || other.mayRemove(keys) }) {
				p.report(place(sources[i].fragmentAt, mistake.At...), errors.New(mistake.Reason))
			}
		}
	}
}

// MayWrite reports whether a step's fragment may reach the value at keys, which
// lead from the top of the object and pass over list items.
func (p *Plan) MayWrite(keys []string) bool {
	return slices.ContainsFunc(p.Steps, func(step *Step) bool { return step.mayWrite(keys) })
}

// start returns the map keys that lead to what the step works on.
func (s *Step) start(target TargetPath) []string {
	return target.Path.Join(s.Each...).MapKeys()
}

func (s *Step) mayWrite(keys []string) bool {
	return s.Fragment != nil && slices.ContainsFunc(s.Paths, func(target TargetPath) bool {
		start := s.start(target)
		return overlap(start, keys) && s.Fragment.Reaches(keys[min(len(start), len(keys)):])
	})
}

func (s *Step) mayRemove(keys []string) bool {
	for _, target := range s.Paths {
		for _, path := range s.Remove {
			if overlap(slices.Concat(s.start(target), path.MapKeys()), keys) {
				return true
			}
		}
	}
	return false
}

// overlap reports whether one path starts with the other.
func overlap(a, b []string) bool {
	shared := min(len(a), len(b))
	return slices.Equal(a[:shared], b[:shared])
}
