//go:build !unit

package oracle_test

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// load returns the rules that pass the checks at load, and makes sure that the others deserve not to.
func (t *trial) load() ([]mutation, *rule.Set) {
	var loaded []mutation
	var compiled []*rule.Rule
	for _, m := range t.rules {
		r, err := m.load(t.write.kind, t.catalog)
		if err != nil {
			t.refusedAtLoad = true
			t.checkRefusedAtLoad(m, err)
			continue
		}
		loaded, compiled = append(loaded, m), append(compiled, r)
	}
	set, err := rule.NewSet(t.catalog, compiled...)
	if err != nil {
		t.client.fail(err)
		return nil, nil
	}
	return loaded, set
}

func (t *trial) checkRefusedAtLoad(m mutation, refusal error) {
	edited, err := unchecked(t.write.kind, t.sent, []mutation{m})
	if err == nil && t.wroteAll(m, edited) && t.storedFrom(t.sent, edited) != nil {
		t.fault("a rule does not load, though its result is accepted", refusal.Error(), edited)
	}
}

// wroteAll reports whether all that a rule has to write or remove shows in its result.
// Otherwise the part that is wrong may be just the one that is missing.
func (t *trial) wroteAll(m mutation, edited *jsontree.Node) bool {
	k := t.write.kind
	for _, s := range m.steps {
		alone, err := s.apply(k, t.sent)
		if err != nil || hasHollowMap(s.selfType(k), s.fragment) || jsontree.Equal(alone, t.sent) {
			return false
		}
		if s.action == actionDefault {
			getsEveryItem := func(target *jsontree.Node) bool { return !hasAnItemOf(s.selfType(k), s.fragment, target) }
			if !slices.ContainsFunc(s.targets(k, t.sent), getsEveryItem) {
				return false
			}
			s.action = actionSet
		}
		again, err := s.apply(k, edited)
		if err != nil || !jsontree.Equal(again, edited) || s.action == actionSet && s.targets(k, edited) == nil {
			return false
		}
	}
	return true
}

// hasAnItemOf reports whether a value has a list item with the identity of one in a fragment, which a default then leaves out.
func hasAnItemOf(t *kubeschema.Type, fragment, value *jsontree.Node) bool {
	inField := func(m jsontree.Member) bool { return hasAnItemOf(t.Child(m.Key), m.Value, value.Get(m.Key)) }
	isThere := func(item *jsontree.Node) bool { return t.Identity != nil && indexOf(t, value, item) >= 0 }
	return slices.ContainsFunc(fragment.Members(), inField) || slices.ContainsFunc(fragment.Items(), isThere)
}

// hasHollowMap reports whether a fragment has a map of nothing but zero values, which is never written.
func hasHollowMap(t *kubeschema.Type, fragment *jsontree.Node) bool {
	members := fragment.Members()
	isWritten := func(m jsontree.Member) bool { return !t.Drops(m.Key, m.Value) && !isEmptySet(t.Child(m.Key), m.Value) }
	if len(members) > 0 && !slices.ContainsFunc(members, isWritten) {
		return true
	}
	inField := func(m jsontree.Member) bool { return hasHollowMap(t.Child(m.Key), m.Value) }
	inItem := func(item *jsontree.Node) bool { return hasHollowMap(t.Item(), item) }
	return slices.ContainsFunc(members, inField) || slices.ContainsFunc(fragment.Items(), inItem)
}

func isEmptySet(t *kubeschema.Type, list *jsontree.Node) bool {
	return t.Identity != nil && len(list.Items()) == 0
}
