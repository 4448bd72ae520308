package rerun

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// subject is a sort of request, with the rules that can meet in one.
type subject struct {
	kind    *kubeschema.Kind
	version kubeschema.Version
	// number tells the subjects of a set apart, so that each gets trials of its own.
	number int
	// rules are in the order that they run, and plans has the plan of each.
	rules []*rule.Rule
	plans []*rule.Plan
}

// subjectsOf returns a subject for each kind and subresource that a rule is for.
func subjectsOf(set *rule.Set) []*subject {
	rules := slices.Concat(set.ObjectRules(), set.SubresourceRules())
	var subjects []*subject
	for _, r := range rules {
		for _, kind := range r.Kinds {
			isKnown := func(s *subject) bool {
				return s.kind.GroupKind == kind.GroupKind && s.kind.Subresource == kind.Subresource
			}
			if slices.ContainsFunc(subjects, isKnown) {
				continue
			}
			plans := r.Plans(kind.GroupKind)
			if i := slices.IndexFunc(plans, func(plan *rule.Plan) bool { return plan.Err == nil }); i >= 0 {
				s := &subject{kind: kind, version: plans[i].Version, number: len(subjects)}
				s.gather(rules)
				subjects = append(subjects, s)
			}
		}
	}
	return subjects
}

func (s *subject) gather(rules []*rule.Rule) {
	for _, r := range rules {
		plan := r.Plan(s.kind.GroupKind, s.version.Name)
		if plan != nil && plan.Err == nil && r.Subresource == s.kind.Subresource && !r.Audits() {
			s.rules = append(s.rules, r)
			s.plans = append(s.plans, plan)
		}
	}
}

func (s *subject) steps() []*rule.Step {
	var steps []*rule.Step
	for _, plan := range s.plans {
		steps = append(steps, plan.Steps...)
	}
	return steps
}

// feedsBack reports whether anything that the rules do can depend on what they write.
// If not, the second pass can only repeat the first, and there is nothing to try.
func (s *subject) feedsBack() bool {
	steps := s.steps()
	isWritten := func(read celenv.Read) bool {
		keys := read.Path.MapKeys()
		return read.Variable == celenv.Object && slices.ContainsFunc(steps, func(step *rule.Step) bool { return step.MayChange(keys) })
	}
	for _, plan := range s.plans {
		if slices.ContainsFunc(plan.MatchReads, isWritten) {
			return true
		}
	}
	for i, step := range steps {
		if slices.ContainsFunc(step.Reads, isWritten) {
			return true
		}
		for _, later := range steps[i+1:] {
			if mayAddTargets(later, step) || mayWriteRemoved(later, step) {
				return true
			}
		}
	}
	return false
}

// mayAddTargets reports whether a step may add items to a list that an earlier one goes
// through. The earlier one reads nothing there, but it meets those items only in the next pass.
func mayAddTargets(step, earlier *rule.Step) bool {
	if step.Action == rule.ActionRemove {
		return false
	}
	depth := len(step.SelfPath(step.Paths[0]).MapKeys())
	return slices.ContainsFunc(earlier.Paths, func(target rule.TargetPath) bool {
		self := earlier.SelfPath(target)
		return self.HasItems() && depth < len(self.MapKeys()) && step.MayChange(self.MapKeys())
	})
}

// mayWriteRemoved reports whether a step may write what an earlier one removes. An item
// that is removed and added in every pass can change places with one that stays.
func mayWriteRemoved(step, earlier *rule.Step) bool {
	if earlier.Action != rule.ActionRemove || step.Action == rule.ActionRemove {
		return false
	}
	return slices.ContainsFunc(earlier.Writes, func(removal *rule.Write) bool { return step.MayChange(removal.Path().MapKeys()) })
}
