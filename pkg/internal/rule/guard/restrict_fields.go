package guard

import (
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// restrictFields is restrict for a map, whose fields are judged one by one.
func (w Write) restrictFields(p place, v values) *jsontree.Node {
	var kept []jsontree.Member
	keptEveryEdit := true
	for _, key := range jsontree.ChangedKeys(v.object, v.mutated) {
		field := values{object: v.object.Get(key), mutated: v.mutated.Get(key), oldObject: v.oldObject.Get(key)}
		value := w.restrictField(p, key, field)
		kept = append(kept, jsontree.Member{Key: key, Value: value})
		if value != field.mutated {
			keptEveryEdit = false
		}
	}
	if p.policy == kubeschema.Mutable && keptEveryEdit {
		return v.mutated
	}
	restricted := v.object.With(kept...)
	if p.policy == kubeschema.Mutable {
		return restricted
	}

	// The map is immutable, so it matters too whether it is there at all.
	switch {
	case len(kept) == 0:
		// The rules only added or removed an empty map, and that is not what is stored.
		return v.object
	case v.oldObject == nil && kubeschema.IsEmptyMap(restricted):
		// The API server tells an emptied map, such as affinity, from the absent one that is stored.
		return nil
	case keptEveryEdit && v.mutated != nil:
		return v.mutated
	default:
		return restricted
	}
}

// restrictField returns what one field of the map at parent may be, or nil if it must be absent.
func (w Write) restrictField(parent place, key string, v values) *jsontree.Node {
	// The API server stores a zero value as absent, so between two of those nothing changes.
	staysAbsent := parent.t.Drops(key, v.mutated) && parent.t.Drops(key, v.oldObject)

	var value *jsontree.Node
	switch {
	case !staysAbsent:
		value = w.restrict(w.placeOfField(parent, key), v)
	case v.object.IsNull():
		// Writing the zero value, such as a list that a rule has emptied, would create its parents.
		value = v.object
	default:
		value = v.mutated
	}

	// An older rule may have stored an empty map that means something, such as affinity: {}, and
	// a newer one now fills it. What is in it is held back, but the map itself must be there.
	if value == nil && v.mutated.Kind() == jsontree.Object && kubeschema.IsEmptyMap(v.oldObject) && !parent.t.SameField(key, nil, v.oldObject) {
		return jsontree.NewObject()
	}
	return value
}

// placeOfField returns the place of a field, which has its parent's policy unless there is an exception for it.
func (w Write) placeOfField(parent place, key string) place {
	exception := parent.exceptions.Field(key)
	field := place{t: parent.t.Child(key), exceptions: exception}
	switch {
	case exception == nil || exception.Policy == kubeschema.Inherit:
		field.policy = parent.policy
	case exception.While.Holds(w.OldObject):
		field.policy = exception.Policy
	default:
		field.policy = exception.Otherwise
	}
	return field
}
