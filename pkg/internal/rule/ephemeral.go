package rule

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// checkEphemeralSteps refuses a filter for ephemeral containers in a rule that never meets one.
func (c *checker) checkEphemeralSteps(r *Rule, steps []stepSource) {
	isPod := func(kind *kubeschema.Kind) bool { return kind.GroupKind == kubeschema.PodKind }
	for _, step := range steps {
		at := place(step.at, "containers", "types")
		switch {
		case !step.selectsEphemeral():
		case r.Subresource != "":
			c.reportf(at, "a %s brings no ephemeral container; put this step in a rule with no match.subresources", r.Subresource)
		case r.Kinds != nil && !slices.ContainsFunc(r.Kinds, isPod):
			c.reportf(at, "only a Pod has ephemeral containers; add Pod to match.kinds")
		}
	}
}

func (s *Step) selectsEphemeral() bool {
	return s.Containers != nil && slices.Contains(s.Containers.Types, v1alpha1.ContainerEphemeral)
}

// SelectsOnlyEphemeral reports whether the step is for ephemeral containers, and for nothing else.
func (s *Step) SelectsOnlyEphemeral() bool {
	isOther := func(t v1alpha1.ContainerType) bool { return t != v1alpha1.ContainerEphemeral }
	return s.selectsEphemeral() && !slices.ContainsFunc(s.Containers.Types, isOther)
}

func areOnlyForEphemeral(steps []stepSource) bool {
	return !slices.ContainsFunc(steps, func(step stepSource) bool { return !step.SelectsOnlyEphemeral() })
}

// forEphemeralContainers returns the rule as it runs when a container is added to a running Pod, or nil
// if it does not. It has only the steps that select such a container, and they work on nothing else.
// Whichever operations the rule names, it matches: the request is an UPDATE that creates a container.
func (r *Rule) forEphemeralContainers(catalog *kubeschema.Catalog) *Rule {
	whole := r.Plan(kubeschema.PodKind, "")
	if r.Subresource != "" || whole == nil || !slices.ContainsFunc(whole.Steps, (*Step).selectsEphemeral) {
		return nil
	}
	plan := *whole
	plan.Kind = catalog.Subresource(whole.Kind, kubeschema.EphemeralSubresource)
	plan.Steps = nil
	for _, step := range whole.Steps {
		if step.selectsEphemeral() {
			plan.Steps = append(plan.Steps, step.narrowedToEphemeral())
		}
	}
	derived := *r
	derived.Subresource = kubeschema.EphemeralSubresource
	derived.Match.Operations = []v1alpha1.Operation{onlyOperation[derived.Subresource]}
	derived.Kinds = []*kubeschema.Kind{plan.Kind}
	derived.plans = map[kubeschema.GroupKind][]*Plan{kubeschema.PodKind: {&plan}}
	return &derived
}

// narrowedToEphemeral also leaves out the expressions for fields that such a container cannot have.
// Their results would be held back, but one that reads self.resources would fail the rule before that.
func (s *Step) narrowedToEphemeral() *Step {
	narrowed := *s
	narrowed.Paths = slices.DeleteFunc(slices.Clone(s.Paths), func(path TargetPath) bool {
		return path.List != kubeschema.EphemeralContainers
	})
	if s.Fragment != nil && len(s.Each) == 0 {
		fragment := *s.Fragment
		fragment.Fields = slices.DeleteFunc(slices.Clone(fragment.Fields), func(field merge.Field) bool {
			return field.Value.Literal == nil && !kubeschema.CanChangeInEphemeral(field.Key)
		})
		narrowed.Fragment = &fragment
	}
	return &narrowed
}
