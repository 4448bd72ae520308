package guard

import (
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// place is where a value is in an object: its type, and what an update may do to it.
type place struct {
	t      *kubeschema.Type
	policy kubeschema.Policy
	// exceptions has the other policies that hold further down. It may be nil.
	exceptions *kubeschema.Freeze
}

// item returns the place of a list's items, which have the list's own policy.
func (p place) item() place {
	p.t = p.t.Item()
	return p
}

// values are what the three forms of an object have at one place. Each is nil if it is absent.
type values struct {
	object, mutated, oldObject *jsontree.Node
}

// areAbsentOr reports whether object and mutated each have a value of this kind, or none.
func (v values) areAbsentOr(kind jsontree.Kind) bool {
	return (v.object.IsNull() || v.object.Kind() == kind) && (v.mutated.IsNull() || v.mutated.Kind() == kind)
}

// restrict returns v.object with those of the rules' edits that may stay: the ones
// that the policy allows, and the ones that only put back what is stored.
func (w Write) restrict(p place, v values) *jsontree.Node {
	if v.mutated == v.object {
		return v.mutated // There is no edit here.
	}
	if w.policyAllows(p, v) || jsontree.Equal(v.mutated, v.oldObject) {
		return v.mutated
	}

	// The value cannot stay as a whole. If it has parts, each is judged alone, so
	// that a new rule's edit does not take with it what an older rule has always written.
	if v.areAbsentOr(jsontree.Object) {
		return w.restrictFields(p, v)
	}
	if v.areAbsentOr(jsontree.Array) && p.t.Identity != nil {
		return w.restrictKeyedItems(p, v)
	}

	// What is left is a scalar, a list without an identity, or a value that has changed its shape.
	// It may stay if the API server takes it for the stored one, as it takes 1000m for 1.
	if p.policy == kubeschema.Mutable || p.t.Same(v.mutated, v.oldObject) {
		return v.mutated
	}
	if v.areAbsentOr(jsontree.Array) {
		return w.restrictItemsByIndex(p, v)
	}
	return v.object
}

// policyAllows reports whether an update may change the value to v.mutated, with all that is in it.
func (w Write) policyAllows(p place, v values) bool {
	switch p.policy {
	case kubeschema.Mutable:
		hasExceptions := p.exceptions != nil && p.exceptions.Fields != nil
		return !hasExceptions
	case kubeschema.SetOnce:
		return v.oldObject.IsNull()
	case kubeschema.SetOrLower:
		return setsOrLowers(v.mutated, v.oldObject)
	case kubeschema.IfRequested:
		requestChangesIt := !p.t.Same(v.object, v.oldObject)
		return requestChangesIt || w.AllowRollout
	default:
		return false
	}
}

func setsOrLowers(value, old *jsontree.Node) bool {
	number, err := strconv.ParseInt(value.Text(), 10, 64)
	if err != nil {
		return false
	}
	if old.IsNull() {
		return true
	}
	limit, _ := strconv.ParseInt(old.Text(), 10, 64) // The API server has checked what is stored.
	return number <= limit
}
