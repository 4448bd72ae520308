package gatekeeper

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// identityKey returns the part of a list's identity that is one field of its items, or nil.
func identityKey(list *kubeschema.Type, field string) *kubeschema.Key {
	if list.Identity == nil {
		return nil
	}
	for _, key := range list.Identity.Keys {
		if slices.Equal(key.Path, []string{field}) {
			return &key
		}
	}
	return nil
}

func isInIdentity(list *kubeschema.Type, field string) bool { return identityKey(list, field) != nil }

// isIdentity reports whether a field alone tells a list's items apart, so that a fragment chooses them as [field: value] does.
func isIdentity(list *kubeschema.Type, field string) bool {
	return isInIdentity(list, field) && len(list.Identity.Keys) == 1
}

// isRequired reports whether every item of a list needs a field.
func isRequired(list *kubeschema.Type, field string) bool {
	key := identityKey(list, field)
	return key != nil && !key.Optional && key.Default == "" || validity.DemandsOn(list.Item(), field).Required
}

// hasUnkeyedObjects reports whether a value has a list of objects that have no identity. Lint warns of a set of one.
func hasUnkeyedObjects(t *kubeschema.Type, value *jsontree.Node) bool {
	inItem := func(item *jsontree.Node) bool {
		return t.Identity == nil && item.Kind() == jsontree.Object || hasUnkeyedObjects(t.Item(), item)
	}
	inMember := func(member jsontree.Member) bool { return hasUnkeyedObjects(t.Child(member.Key), member.Value) }
	return slices.ContainsFunc(value.Items(), inItem) || slices.ContainsFunc(value.Members(), inMember)
}
