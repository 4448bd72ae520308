package celpolicy

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
)

// plannedMutation is the steps that a mutation becomes.
type plannedMutation struct {
	at     draft.Field
	groups []group
}

// editsOf returns the edits of some mutations, up to a group. With no group, it returns all.
func editsOf(planned []plannedMutation, until group) []edit {
	var edits []edit
	for _, m := range planned {
		for _, g := range m.groups {
			if len(until) > 0 && &g[0] == &until[0] {
				return edits
			}
			edits = append(edits, g...)
		}
	}
	return edits
}

// unchanged returns those of some facts that still hold after some edits.
func (t *translator) unchanged(facts []expr, edits []edit) []expr {
	return slices.DeleteFunc(slices.Clone(facts), func(fact expr) bool { return t.changesAny(edits, fact) })
}

// plan reads each mutation, and then decides on the steps.
func (t *translator) plan() []plannedMutation {
	var planned []plannedMutation
	var batches [][]edit
	for _, m := range t.source.mutations {
		t.facts = t.unchanged(t.conditions, t.done)
		t.edits = nil
		folded := t.foldWhole(m.expression, t.facts)
		if m.isJSONPatch {
			t.readJSONPatch(folded)
		} else {
			t.readApplyConfiguration(folded)
		}
		if edits := t.combine(t.edits); len(edits) > 0 && !t.failed() {
			planned = append(planned, plannedMutation{at: m.at})
			batches = append(batches, edits)
			t.done = append(t.done, edits...)
		}
	}
	if len(batches) == 1 {
		t.liftConditions(batches[0])
	}

	// parents are the empty maps and lists that earlier mutations make, and that the rule leaves out.
	var parents []edit
	t.done = nil
	for i, edits := range batches {
		t.at = planned[i].at
		t.facts = t.unchanged(t.conditions, t.done)
		t.assumeParents(edits, parents)
		t.relax(edits)
		if len(batches) == 1 {
			t.dropNeedlessConditions(edits)
		}
		t.done = append(t.done, edits...)
		var kept []edit
		for _, e := range edits {
			if t.isNeedlessParent(e) {
				parents = append(parents, e)
			} else if !celsyntax.IsFalse(e.when) {
				kept = append(kept, e)
			}
		}
		planned[i].groups = t.groups(kept)
	}
	return planned
}

// assumeParents settles the tests for a map or a list that an earlier mutation has made, and the rule has not.
func (t *translator) assumeParents(edits, parents []edit) {
	for _, parent := range parents {
		isRemoved := slices.ContainsFunc(t.done, func(e edit) bool { return e.verb == remove && parent.path.hasPrefix(e.path) })
		isSure := celsyntax.IsTrue(parent.when) && !isRemoved
		for i := range edits {
			if isSure {
				edits[i].when = t.simplify(edits[i].when, []expr{t.present(parent.path)})
			}
			testsParent := func(part expr) bool {
				tested, ok := t.asPresence(part)
				return ok && parent.path.overlaps(tested) && len(tested.segments) == len(parent.path.segments)
			}
			if contains(celsyntax.List(edits[i].expressions()...), testsParent) {
				t.refuse("it tests for "+parent.path.String()+", which an earlier mutation may have made empty, and a rule writes no empty value",
					"take the test out, or join the two mutations")
			}
		}
	}
}

// liftConditions moves what all the edits of the only mutation require to the rule's match, where it is judged once.
func (t *translator) liftConditions(edits []edit) {
	for _, condition := range celsyntax.Conjuncts(edits[0].when) {
		isShared := !slices.ContainsFunc(edits, func(e edit) bool { return !t.implies([]expr{e.when}, condition) })
		isAboutItem := slices.ContainsFunc(edits[0].path.items(), func(item path) bool { return mentions(condition, item) })
		if isShared && !isAboutItem && !hasPosition(condition) {
			t.conditions = append(t.conditions, condition)
		}
	}
	t.conditions = celsyntax.Conjuncts(t.simplify(celsyntax.And(t.conditions...), nil))
}

// dropNeedlessConditions takes a condition out of the match if no step would change anything without it.
func (t *translator) dropNeedlessConditions(edits []edit) {
	for i, condition := range slices.Backward(t.conditions) {
		others := slices.Delete(slices.Clone(t.conditions), i, i+1)
		isNeeded := t.canFail(celsyntax.And(others...), nil) && !t.canFail(celsyntax.And(t.conditions...), nil)
		for _, e := range edits {
			if t.isNeedlessParent(e) {
				continue
			}
			facts := with(others, t.itemFacts(e.path)...)
			valueMayFail := e.verb == put && !e.isDefault && t.canFail(e.value, with(facts, e.when))
			isNeeded = isNeeded || valueMayFail || t.canFail(e.when, facts) || !t.implies(with(facts, e.effect), condition)
		}
		if !isNeeded {
			t.conditions = others
		}
	}
}
