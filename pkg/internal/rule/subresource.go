package rule

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

var atSubresources = place(atMatch, "subresources")

// onlyOperation has the one way in which each subresource is written.
var onlyOperation = map[kubeschema.Subresource]v1alpha1.Operation{
	kubeschema.BindingSubresource:   v1alpha1.OperationCreate,
	kubeschema.StatusSubresource:    v1alpha1.OperationUpdate,
	kubeschema.EphemeralSubresource: v1alpha1.OperationUpdate,
}

// matchSubresource turns a rule from its kinds to their subresource, if match.subresources names one.
func (c *checker) matchSubresource(r *Rule, catalog *kubeschema.Catalog) {
	written := r.Spec.Match.Subresources
	before := len(c.problems)
	checkEnums(c, itemsOf(atMatch, "subresources"), written, v1alpha1.SubresourceBinding, v1alpha1.SubresourceStatus)
	if len(written) == 0 || len(c.problems) > before || slices.ContainsFunc(r.Kinds, (*kubeschema.Kind).IsStandIn) {
		return
	}
	if slices.ContainsFunc(written, func(other v1alpha1.Subresource) bool { return other != written[0] }) {
		c.reportf(atSubresources, "no step fits both a binding and a status; write a rule for each")
	}
	r.Subresource = kubeschema.Subresource(written[0])

	operation := onlyOperation[r.Subresource]
	if !slices.Contains(r.Match.Operations, operation) {
		c.reportf(place(atMatch, "operations"), "a %s is only ever written by %s", r.Subresource, operation)
	}
	r.Match.Operations = []v1alpha1.Operation{operation}
	if r.Subresource == kubeschema.BindingSubresource {
		c.checkBindingMatch(r)
	}
	for i, kind := range r.Kinds {
		r.Kinds[i] = catalog.Subresource(kind, r.Subresource)
	}
}

// checkBindingMatch refuses the tests that look as if they were about the Pod, which is not in the request.
func (c *checker) checkBindingMatch(r *Rule) {
	const cure = "look the Pod up, and test it in match.when"
	if slices.ContainsFunc(r.Kinds, func(kind *kubeschema.Kind) bool { return kind.GroupKind != kubeschema.PodKind }) {
		c.reportf(atSubresources, "only a Pod has a binding, so match.kinds must be [Pod]")
		r.Kinds = nil
	}
	if r.Match.ObjectSelector != nil {
		c.reportf(place(atMatch, "objectSelector"), "a Binding does not have its Pod's labels; %s", cure)
	}
	if r.Match.OS != "" {
		c.reportf(place(atMatch, "os"), "a Binding does not have its Pod's operating system; %s", cure)
	}
}

// checkSubresourceSteps refuses the writes that a request to the rule's subresource can never make.
func (p *planner) checkSubresourceSteps(plan *Plan, sources []stepSource) {
	if p.kind.Subresource == "" {
		return
	}
	if p.kind.Subresource == kubeschema.StatusSubresource && !p.kind.HasStatusSubresource() {
		p.reportf(atSubresources, "%s has no status subresource", p.kind)
		return
	}
	for i, step := range plan.Steps {
		at, found := p.firstFrozenWrite(step)
		switch {
		case found && step.Target != v1alpha1.TargetObject:
			p.reportf(place(sources[i].at, "target"), "%s", p.kind.WritableHint())
		case found:
			p.reportf(at, "%s", p.kind.WritableHint())
		}
	}
}

func (p *planner) firstFrozenWrite(step *Step) (at jsontree.Pointer, found bool) {
	for _, top := range step.Writes {
		for write := range top.All() {
			if p.kind.Frozen.HoldsAll(write.Path().MapKeys()) {
				return write.At(), true
			}
		}
	}
	return nil, false
}

// checkEphemeralSteps refuses a filter for ephemeral containers in a rule that never meets one.
func (c *checker) checkEphemeralSteps(r *Rule, steps []stepSource) {
	isPod := func(kind *kubeschema.Kind) bool { return kind.GroupKind == kubeschema.PodKind }
	for _, step := range steps {
		if step.selectsEphemeral() && r.Kinds != nil && !slices.ContainsFunc(r.Kinds, isPod) {
			c.reportf(place(step.at, "containers", "types"), "only a Pod has ephemeral containers; add Pod to match.kinds")
		}
	}
}

func (s *Step) selectsEphemeral() bool {
	return s.Containers != nil && slices.Contains(s.Containers.Types, v1alpha1.ContainerEphemeral)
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
			narrowed := *step
			narrowed.Paths = slices.DeleteFunc(slices.Clone(step.Paths), func(path TargetPath) bool {
				return path.List != kubeschema.EphemeralContainers
			})
			plan.Steps = append(plan.Steps, &narrowed)
		}
	}
	derived := *r
	derived.Subresource = kubeschema.EphemeralSubresource
	derived.Match.Operations = []v1alpha1.Operation{onlyOperation[derived.Subresource]}
	derived.Kinds = []*kubeschema.Kind{plan.Kind}
	derived.plans = map[kubeschema.GroupKind][]*Plan{kubeschema.PodKind: {&plan}}
	return &derived
}

// subresourceSets returns a Set for each subresource that some of the rules are for.
// It has the other rules too, so that a trace can say why they did not match.
func subresourceSets(catalog *kubeschema.Catalog, rules []*Rule) map[kubeschema.Subresource]*Set {
	sets := map[kubeschema.Subresource]*Set{}
	withEphemeral := slices.Clone(rules)
	for i, r := range rules {
		if derived := r.forEphemeralContainers(catalog); derived != nil {
			withEphemeral[i] = derived
		}
	}
	for _, r := range withEphemeral {
		if r.Subresource != "" && sets[r.Subresource] == nil {
			sets[r.Subresource] = newIndexedSet(catalog, withEphemeral, r.Subresource)
		}
	}
	return sets
}

// ForSubresource returns the set that answers requests to a subresource, or nil if no rule is for it.
func (s *Set) ForSubresource(subresource kubeschema.Subresource) *Set {
	return s.subresources[subresource]
}

// EphemeralForm returns one of the set's rules as it runs on a new ephemeral container, or nil if it does not.
func (s *Set) EphemeralForm(r *Rule) *Rule {
	set := s.subresources[kubeschema.EphemeralSubresource]
	if set == nil || set.byName[r.Name] == nil || set.byName[r.Name].Subresource != kubeschema.EphemeralSubresource {
		return nil
	}
	return set.byName[r.Name]
}

// SubresourceRules returns the rules for subresources, each with Kinds and Match as they are there.
func (s *Set) SubresourceRules() []*Rule {
	var rules []*Rule
	for subresource, set := range s.subresources {
		for _, r := range set.rules {
			if r.Subresource == subresource {
				rules = append(rules, r)
			}
		}
	}
	slices.SortFunc(rules, RunOrder)
	return rules
}

// ObjectRules returns the Rules that are not for a subresource alone.
func (s *Set) ObjectRules() []*Rule {
	return slices.DeleteFunc(slices.Clone(s.rules), func(r *Rule) bool { return r.Subresource != "" })
}
