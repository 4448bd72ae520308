package oracle_test

import (
	"errors"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/guard"
	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
)

// checkDropped is the second direction: whatever the engine left out could not have stayed.
// It finds what was left out by comparing objects, so an edit that the trace does not mention counts too.
func (t *trial) checkDropped(loaded []mutation) {
	running := slices.DeleteFunc(slices.Clone(loaded), t.failed)
	for _, m := range loaded {
		if !t.failed(m) {
			continue
		}
		withIt := slices.DeleteFunc(slices.Clone(loaded), func(other mutation) bool { return other.name != m.name && t.failed(other) })
		edited := t.guarded(withIt)
		if edited != nil && t.isSound(t.sent, edited) && !t.computesMistake(m) && !t.mayNotSettle(m, loaded) {
			t.fault("a rule failed, though its result is accepted", t.trace(m).Reason, edited)
		}
	}

	var candidates []*jsontree.Node
	if wanted := t.guarded(running); wanted != nil {
		candidates = withEachDropped(t.write.kind.version.Type, t.sent, t.kept, wanted)
	}
	for _, edited := range candidates {
		if !t.respells(edited) && !t.restoresToken(edited) && t.isSound(t.kept, edited) {
			t.fault("an edit was dropped, though it is accepted", t.reasons(), edited)
		}
	}

	// Edits that are each refused alone may be accepted together.
	if dropped := len(candidates) + len(loaded) - len(running); dropped < 2 || t.faults != nil {
		return
	}
	if slices.ContainsFunc(loaded, func(m mutation) bool { return t.failed(m) && (t.computesMistake(m) || t.mayNotSettle(m, loaded)) }) {
		return
	}
	if edited := t.guarded(loaded); edited != nil && !t.respells(edited) && !t.restoresToken(edited) && t.isSound(t.sent, edited) {
		t.fault("edits were dropped, though they are accepted together", t.reasons(), edited)
	}
}

// computesMistake reports whether an expression of a rule gives what would not load
// as a literal. That fails the rule at once, even if a guard or a later rule would
// take the value out again. Other cases hold the checks at load to the API server.
func (t *trial) computesMistake(m mutation) bool {
	return slices.ContainsFunc(m.steps, func(s step) bool {
		if s.written == s.fragment {
			return false
		}
		s.written = s.fragment
		_, err := mutation{m.name, []step{s}}.load(t.write.kind, t.catalog)
		return err != nil
	})
}

// mayNotSettle reports whether a rule never comes to rest, alone or with some of the others.
func (t *trial) mayNotSettle(m mutation, loaded []mutation) bool {
	subsets := [][]mutation{nil}
	for _, other := range loaded {
		var with [][]mutation
		for _, subset := range subsets {
			with = append(with, append(slices.Clone(subset), other))
		}
		if other.name == m.name {
			subsets = nil
		}
		subsets = append(subsets, with...)
	}
	return slices.ContainsFunc(subsets, func(rules []mutation) bool {
		_, err := unchecked(t.write.kind, t.sent, rules)
		return errors.Is(err, errUnsettled)
	})
}

// guarded returns the unchecked result of some rules, less what the guards that
// protect older objects hold back. It is nil if the rules have no result.
func (t *trial) guarded(rules []mutation) *jsontree.Node {
	k := t.write.kind
	edited, err := unchecked(k, t.sent, rules)
	if err != nil {
		return nil
	}
	w := guard.Write{Kind: k.Kind, Type: k.version.Type, Sent: t.sent, Stored: t.stored}
	edited = w.Rollout(w.Frozen(w.Owned(edited)))
	// The engine also sees the states between rules, and so finds more ways back to the stored template.
	if template := t.kept.Get(k.PodPath...); t.holdsRollout() && k.version.Type.Child(k.PodPath...).Same(template, k.Pod(t.stored)) {
		edited = edited.Put(k.PodPath, template)
	}
	return edited
}

func (t *trial) holdsRollout() bool {
	return slices.ContainsFunc(t.result.Trace, func(trace engine.RuleTrace) bool {
		return slices.ContainsFunc(trace.Held, func(hold engine.Hold) bool { return hold.Guard == engine.GuardRollout })
	})
}
