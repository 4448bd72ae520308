package guard

import (
	"slices"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// site is a place in an object: what an update may do there, and its type.
type site struct {
	// freeze holds the exceptions below the place, if there are any.
	freeze *kubeschema.Freeze
	policy kubeschema.Policy
	t      *kubeschema.Type
}

func (w Write) enter(s site, key string) site {
	below := site{s.freeze.Field(key), s.policy, s.t.Child(key)}
	switch {
	case below.freeze == nil || below.freeze.Policy == kubeschema.Inherit:
	case below.freeze.While.Holds(w.OldObject):
		below.policy = below.freeze.Policy
	default:
		below.policy = below.freeze.Otherwise
	}
	return below
}

// restrict returns sent with those edits that the policy allows or that stored
// already has, judging each leaf and list item alone.
func (w Write) restrict(s site, sent, mutated, stored *jsontree.Node) *jsontree.Node {
	both := func(kind jsontree.Kind) bool {
		return (sent.IsNull() || sent.Kind() == kind) && (mutated.IsNull() || mutated.Kind() == kind)
	}
	switch {
	case sent == mutated || w.allows(s, sent, mutated, stored) || jsontree.Equal(mutated, stored):
		return mutated
	case both(jsontree.Object):
		return w.restrictFields(s, sent, mutated, stored)
	case both(jsontree.Array) && s.t.Identity != nil:
		return w.restrictKeyedItems(s, sent, mutated, stored)
	case s.t.Same(mutated, stored) || s.policy == kubeschema.Mutable:
		return mutated
	case both(jsontree.Array):
		return w.restrictItems(s, sent, mutated, stored)
	default:
		return sent
	}
}

// allows reports whether the policy accepts the edit whole.
func (w Write) allows(s site, sent, mutated, stored *jsontree.Node) bool {
	switch s.policy {
	case kubeschema.Mutable:
		return s.freeze == nil || s.freeze.Fields == nil
	case kubeschema.SetOnce:
		return stored.IsNull()
	case kubeschema.SetOrLower:
		value, err := strconv.ParseInt(mutated.Text(), 10, 64)
		limit, _ := strconv.ParseInt(stored.Text(), 10, 64)
		return err == nil && !w.inDraft && (stored.IsNull() || value <= limit)
	case kubeschema.IfRequested:
		return w.AllowRollout || !s.t.Same(sent, stored)
	default:
		return false
	}
}

func (w Write) restrictFields(s site, sent, mutated, stored *jsontree.Node) *jsontree.Node {
	var kept []jsontree.Member
	whole := true
	judge := func(key string, edited *jsontree.Node) {
		was, is := sent.Get(key), stored.Get(key)
		if was == edited {
			return
		}
		value := edited
		if !s.t.Drops(key, edited) || !s.t.Drops(key, is) {
			value = w.restrict(w.enter(s, key), was, edited, is)
		} else if was.IsNull() {
			value = was // A draft's emptied list is no reason to create its parents.
		}
		// An empty map, such as emptyDir, is a leaf that a later edit may have filled.
		if value == nil && edited.Kind() == jsontree.Object && isEmptyMap(is) && !s.t.SameField(key, nil, is) {
			value = jsontree.NewObject()
		}
		kept, whole = append(kept, jsontree.Member{Key: key, Value: value}), whole && value == edited
	}
	for _, m := range mutated.Members() {
		judge(m.Key, m.Value)
	}
	for _, m := range sent.Members() {
		if mutated.Get(m.Key) == nil {
			judge(m.Key, nil)
		}
	}
	// The API server tells an emptied parent, such as affinity, from the absent one that is stored.
	if s.policy != kubeschema.Mutable && stored == nil && kept != nil && isEmptyMap(sent.With(kept...)) {
		return nil
	}
	if whole && (kept != nil || s.policy == kubeschema.Mutable) && (mutated != nil || s.policy == kubeschema.Mutable) {
		return mutated
	}
	return sent.With(kept...)
}

func isEmptyMap(n *jsontree.Node) bool { return n.Kind() == jsontree.Object && len(n.Members()) == 0 }

// restrictItems handles a list without an identity. It is one value, unless it
// is a list of maps whose items line up, as after a step with each.
func (w Write) restrictItems(s site, sent, mutated, stored *jsontree.Node) *jsontree.Node {
	items := slices.Clone(mutated.Items())
	if len(items) == 0 || len(items) != len(stored.Items()) || !sent.IsNull() && len(items) != len(sent.Items()) {
		return sent
	}
	for i, item := range items {
		var was *jsontree.Node
		if !sent.IsNull() {
			was = sent.Items()[i]
		}
		items[i] = w.restrict(site{s.freeze, s.policy, s.t.Item()}, was, item, stored.Items()[i])
		if item.Kind() != jsontree.Object || items[i] == nil {
			return sent
		}
	}
	if edited := sent.WithItems(items); !sent.IsNull() || s.t.Same(edited, stored) {
		return edited
	}
	return sent
}
