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
	if i := slices.Index(written, v1alpha1.Subresource(kubeschema.EphemeralSubresource)); i >= 0 {
		c.reportf(itemsOf(atMatch, "subresources")(i), "a rule reaches those through its steps; put Ephemeral in containers.types")
		return
	}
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

func (c *checker) checkBindingMatch(r *Rule) {
	if slices.ContainsFunc(r.Kinds, func(kind *kubeschema.Kind) bool { return kind.GroupKind != kubeschema.PodKind }) {
		c.reportf(atSubresources, "only a Pod has a binding, so match.kinds must be [Pod]")
		r.Kinds = nil
	}
	if r.Match.OS != "" {
		c.reportf(place(atMatch, "os"), "a Binding does not have its Pod's operating system; look the Pod up, and test it in match.when")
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
