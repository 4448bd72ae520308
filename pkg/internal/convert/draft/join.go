package draft

import (
	"reflect"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// joined returns fewer mutations with fewer steps, which do the same as those given.
func joined(mutations []*mutation) []*mutation {
	for _, m := range mutations {
		m.steps = joinSteps(m.steps)
	}
	mutations = joinWith(mutations, (*mutation).takeKinds)
	mutations = joinWith(mutations, (*mutation).takeSteps)
	return joinWith(mutations, (*mutation).takeKinds)
}

// joinWith offers each mutation to earlier ones, and keeps it if none takes it.
func joinWith(mutations []*mutation, take func(earlier, later *mutation) bool) []*mutation {
	var kept []*mutation
	for _, later := range mutations {
		if !offerMutation(kept, later, take) {
			kept = append(kept, later)
		}
	}
	return kept
}

// offerMutation reports whether an earlier mutation has taken a later one.
// It never moves that ahead of another that can run on the same object.
func offerMutation(kept []*mutation, later *mutation, take func(earlier, later *mutation) bool) bool {
	for _, earlier := range slices.Backward(kept) {
		if take(earlier, later) {
			earlier.names = addNew(earlier.names, later.names...)
			earlier.notes = addNew(earlier.notes, later.notes...)
			return true
		}
		if earlier.sharesKind(later) {
			return false
		}
	}
	return false
}

func (m *mutation) allKinds() []kubeschema.GroupKind { return addNew(m.kinds, m.templates...) }

func (m *mutation) sharesKind(other *mutation) bool {
	for _, a := range m.allKinds() {
		for _, b := range other.allKinds() {
			if a == b || a.Kind == kubeschema.AnyName || b.Kind == kubeschema.AnyName {
				return true
			}
		}
	}
	return false
}

// takeKinds takes on a mutation that differs only in its kinds.
func (m *mutation) takeKinds(later *mutation) bool {
	if !slices.Equal(m.templates, later.templates) {
		return false
	}
	if reflect.DeepEqual(m.spec(), later.spec()) {
		m.kinds = addNew(m.kinds, later.kinds...)
		return true
	}
	// A Pod's labels are written the same way as those of a kind that has no pod.
	if !reflect.DeepEqual(m.onObject().spec(), later.onObject().spec()) {
		return false
	}
	*m = *m.onObject()
	m.kinds = addNew(m.kinds, later.kinds...)
	return true
}

// onObject returns a mutation for Pod alone with neither the target Pod nor the
// variable pod, since both are the object itself. Any other is returned as it is.
func (m *mutation) onObject() *mutation {
	if !slices.Equal(m.allKinds(), []kubeschema.GroupKind{kubeschema.PodKind}) {
		return m
	}
	plain := *m
	plain.when = fromObject(m.when...)
	plain.variables = slices.Clone(m.variables)
	for i, variable := range plain.variables {
		plain.variables[i].Expression = fromObject(variable.Expression)[0]
	}
	plain.steps = slices.Clone(m.steps)
	for i, s := range plain.steps {
		if s.target == v1alpha1.TargetPod {
			s.target = ""
		}
		s.when = fromObject(s.when...)
		if s.value != nil {
			s.value = fromObject(s.value)[0]
		}
		plain.steps[i] = s
	}
	return &plain
}

func fromObject(expressions ...celsyntax.Expr) []celsyntax.Expr {
	var rewritten []celsyntax.Expr
	for _, e := range expressions {
		rewritten = append(rewritten, celsyntax.Substitute(e, celenv.Pod, celsyntax.Ident(celenv.Object)))
	}
	return rewritten
}

// takeSteps takes on a mutation with the same match. Conditions that are not the same go to the steps.
func (m *mutation) takeSteps(later *mutation) bool {
	sameMatch := slices.Equal(m.kinds, later.kinds) && slices.Equal(m.templates, later.templates) && reflect.DeepEqual(m.match, later.match)
	// A variable sees the object as its rule finds it, so the later rule's would miss the earlier one's edits.
	if !sameMatch || m.existing != later.existing || len(later.variables) > 0 {
		return false
	}
	// The later rule's selector sees the labels that the earlier one has written.
	if changes(m.steps, selectedLabels(m.match.ObjectSelector)) {
		return false
	}
	if conditionText(m.when) == conditionText(later.when) && !changes(m.steps, m.whenReads) {
		m.steps = joinSteps(slices.Concat(m.steps, later.steps))
		return true
	}
	if !m.canLowerWhen() || !later.canLowerWhen() {
		return false
	}
	m.steps = joinSteps(slices.Concat(m.stepsWithWhen(), later.stepsWithWhen()))
	m.when, m.whenReads = nil, nil
	return true
}

func changes(steps []step, places Places) bool {
	return slices.ContainsFunc(steps, func(s step) bool { return s.writes.Overlap(places) })
}

// canLowerWhen reports whether the rule's condition can be its step's. With several steps it would have to be repeated.
func (m *mutation) canLowerWhen() bool { return len(m.when) == 0 || len(m.steps) == 1 }

func (m *mutation) stepsWithWhen() []step {
	steps := slices.Clone(m.steps)
	steps[0].when = slices.Concat(m.when, steps[0].when)
	steps[0].reads = slices.Concat(m.whenReads, steps[0].reads)
	return steps
}

func joinSteps(steps []step) []step {
	var whole []step
	for _, s := range steps {
		if len(whole) == 0 || !whole[len(whole)-1].takeEdits(s) {
			whole = append(whole, s)
		}
	}
	var kept []step
	for _, s := range whole {
		if !offerTypes(kept, s) {
			kept = append(kept, s)
		}
	}
	return kept
}

// takeEdits takes on the next step, if that does the same sort of thing to other places in the same targets.
func (s *step) takeEdits(next step) bool {
	sameTargets := s.target == next.target && reflect.DeepEqual(s.containers, next.containers) && s.each.Equal(next.each)
	if !sameTargets || s.action != next.action || conditionText(s.when) != conditionText(next.when) {
		return false
	}
	if s.writes.Overlap(next.reads) || s.writes.Overlap(next.writes) {
		return false
	}
	switch {
	case s.action == rule.ActionRemove:
		s.remove = slices.Concat(s.remove, next.remove)
	case s.position == next.position || !mayAddItems(next.value):
		s.value = JoinFragments(s.value, next.value)
	case !mayAddItems(s.value):
		s.value, s.position = JoinFragments(s.value, next.value), next.position
	default:
		return false
	}
	s.takeFootprint(next)
	return true
}

func (s *step) takeFootprint(other step) {
	s.reads = slices.Concat(s.reads, other.reads)
	s.writes = slices.Concat(s.writes, other.writes)
}

// mayAddItems reports whether a fragment has a list, or computes something that may be one.
func mayAddItems(fragment celsyntax.Expr) bool {
	if celsyntax.HasPlainKeys(fragment) {
		return slices.ContainsFunc(celsyntax.Entries(fragment), func(entry celsyntax.Entry) bool { return mayAddItems(entry.Value) })
	}
	return !celsyntax.Constant(fragment).IsScalar()
}

// offerTypes adds a step's types of containers to an earlier step that does the same to other types.
// The steps between them must be for other types too, and none may read what another writes.
func offerTypes(earlier []step, s step) bool {
	if s.target != v1alpha1.TargetContainers {
		return false
	}
	for i, other := range slices.Backward(earlier) {
		types := addNew(other.containers.Types, s.containers.Types...)
		areApart := other.target == s.target && len(types) == len(other.containers.Types)+len(s.containers.Types)
		if !areApart || other.writes.Overlap(s.reads) || s.writes.Overlap(other.reads) {
			return false
		}
		twin := s
		twin.containers.Types = other.containers.Types
		if reflect.DeepEqual(twin.printed(), other.printed()) {
			order := []v1alpha1.ContainerType{v1alpha1.ContainerApp, v1alpha1.ContainerInit, v1alpha1.ContainerSidecar, v1alpha1.ContainerEphemeral}
			earlier[i].containers.Types = slices.DeleteFunc(order, func(t v1alpha1.ContainerType) bool { return !slices.Contains(types, t) })
			earlier[i].takeFootprint(s)
			return true
		}
	}
	return false
}
