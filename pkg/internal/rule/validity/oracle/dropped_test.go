//go:build !unit

package oracle_test

import (
	"errors"
	"regexp"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/guard"
)

// checkDropped is the second direction: whatever the engine left out could not have stayed.
// It finds what was left out by comparing objects, so an edit that the trace does not mention counts too.
func (t *trial) checkDropped(loaded []mutation) {
	var running, failed []mutation
	for _, m := range loaded {
		if t.failed(m) {
			failed = append(failed, m)
			t.checkFailed(m, loaded)
		} else {
			running = append(running, m)
		}
	}

	var candidates []*jsontree.Node
	if wanted := t.guarded(running); wanted != nil {
		candidates = withEachDropped(t.write.kind.version.Type, t.sent, t.kept, wanted)
	}
	for _, edited := range candidates {
		if t.isLoss(t.kept, edited) {
			t.fault("an edit was dropped, though it is accepted", t.reasons(), edited)
		}
	}

	// Edits that are each refused alone may be accepted together.
	mustFail := func(m mutation) bool { return t.mustFail(m, loaded) }
	if len(candidates)+len(failed) < 2 || t.faults != nil || slices.ContainsFunc(failed, mustFail) {
		return
	}
	if edited := t.guarded(loaded); edited != nil && t.isLoss(t.sent, edited) {
		t.fault("edits were dropped, though they are accepted together", t.reasons(), edited)
	}
}

// checkFailed tries a rule that failed among those that did not.
func (t *trial) checkFailed(m mutation, loaded []mutation) {
	isOtherFailure := func(other mutation) bool { return other.name != m.name && t.failed(other) }
	edited := t.guarded(slices.DeleteFunc(slices.Clone(loaded), isOtherFailure))
	if edited != nil && t.storesMore(t.sent, edited) && !t.mustFail(m, loaded) {
		t.fault("a rule failed, though its result is accepted", t.trace(m).Reason, edited)
	}
}

// isLoss reports whether the engine had no reason to leave out what edited adds to base.
func (t *trial) isLoss(base, edited *jsontree.Node) bool {
	return !t.respells(edited) && !t.restoresToken(edited) && t.storesMore(base, edited)
}

// storesMore reports whether edited could have been sent, and would have stored something else than
// the engine's result did. The API server undoes some edits, as by filling in what was removed.
func (t *trial) storesMore(base, edited *jsontree.Node) bool {
	stored := t.storedFrom(base, edited)
	return stored != nil && !jsontree.Equal(repeatable(stored), repeatable(t.reply))
}

var tokenVolumeName = regexp.MustCompile(tokenVolumePrefix + `\w+`)

// repeatable returns an object without what differs each time that it is sent.
func repeatable(object *jsontree.Node) *jsontree.Node {
	// Shortening a name leaves the text valid JSON.
	alike, _ := jsontree.Parse(tokenVolumeName.ReplaceAll(withoutBookkeeping(object).JSON(), []byte(tokenVolumePrefix)))
	return alike
}

// mustFail reports whether the rule language itself can explain a failure that the unchecked result does not.
func (t *trial) mustFail(m mutation, loaded []mutation) bool {
	return t.computesMistake(m) || t.mayNotSettle(m, loaded) || t.removesOtherSpelling(m)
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
	w := guard.Write{Kind: k.Kind, Type: k.version.Type, Object: t.sent, OldObject: t.stored}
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
