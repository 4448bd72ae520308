package export

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// These are the guards of package guard that can concern a policy. The others protect pod templates and running pods.

const isCreate expr = `(request.operation == "CREATE")`

// holdIfFrozen keeps an update from changing an immutable field. As in the webhook, a
// value may still be put back as it is stored. The value is "" unless it is written whole.
func (c *compiler) holdIfFrozen(at *place, value expr) {
	if !slices.Contains(c.step.requests, v1alpha1.OperationUpdate) {
		return
	}
	freeze, hasExceptions := freezeAt(c.plan.Kind.Frozen, at.keys[0])
	if freeze == nil && (!hasExceptions || value != absent) {
		return
	}
	isSimple := freeze != nil && freeze.Policy == kubeschema.Frozen && freeze.Otherwise != kubeschema.SetOnce
	if !isSimple || value == "" || len(at.loops) > 0 {
		c.refuse(at.source, "a policy cannot tell what an update may do to this immutable field; match only the operation CREATE")
		return
	}
	oldObject := c.named(celenv.OldObject)
	isMutable := no
	if while := freeze.While; while != nil {
		isMutable = hasText(oldObject.get(while.Path...), c.plan.Version.Type.Child(while.Path...), while.Value, "")
		if !while.Not {
			isMutable = not(isMutable)
		}
	}
	at.allowed = and(at.allowed, or(isCreate, isMutable, oldObject.get(at.keys[0]...).is(value)))
}

// freezeAt returns what restricts updates of a place, or nil, and whether something restricts a part of it.
func freezeAt(root *kubeschema.Freeze, keys []string) (freeze *kubeschema.Freeze, hasExceptions bool) {
	node := root
	for _, key := range keys {
		node = node.Field(key)
		switch {
		case node == nil:
			return freeze, false
		case node.Policy == kubeschema.Mutable:
			freeze = nil
		case node.Policy != kubeschema.Inherit:
			freeze = node
		}
	}
	return freeze, node.Fields != nil
}

// holdIfClaimed leaves a label that a controller's object came with as it is, since the controller may select by it.
func (e *edit) holdIfClaimed() {
	onlyAdds := e.value != nil && !e.overwrites()
	if !e.plan.Kind.ClaimedByLabels() || onlyAdds {
		return
	}
	owners := e.object().get("metadata", "ownerReferences").or(emptyList)
	controlled := e.share("hasController", exists(owners, "owner", "owner.?controller.orValue(false)"))
	value := absent
	if e.value != nil {
		value = e.newValue()
	}
	isStored := and(not(isCreate), e.named(celenv.OldObject).get(e.keys[0]...).is(value))
	e.allowed = and(e.allowed, or(not(e.current.has()), not(controlled), isStored))
	e.step.claimed = append(e.step.claimed, e.keys...)
}
