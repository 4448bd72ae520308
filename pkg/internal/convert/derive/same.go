package derive

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// isVoid reports whether the API server stores the same with this value of a field as with none.
func isVoid(holder *kubeschema.Type, key string, value *jsontree.Node) bool {
	if holder.Drops(key, value) {
		return true
	}
	if value.Kind() != jsontree.Object || !mayBeEmpty(holder, key) {
		return false
	}
	t := holder.Child(key)
	return !slices.ContainsFunc(value.Members(), func(m jsontree.Member) bool { return !isVoid(t, m.Key, m.Value) })
}

// mayBeEmpty reports whether an empty map or list at a key is as good as none.
func mayBeEmpty(holder *kubeschema.Type, key string) bool {
	if key == "metadata" {
		return true // Go's clients send one with every template, also in a custom kind.
	}
	field := holder.Fields[key]
	return field != nil && (field.OmitsZero || kubeschema.IsEmptyMap(field.Default) && !field.Conditional && !field.Type.Significant)
}

// same is stricter than Type.Same, which takes a field that spells out its default for one that is
// absent. Whoever adds such a field to a manifest wants a rule that writes it.
func same(t *kubeschema.Type, a, b *jsontree.Node) bool {
	switch {
	case a == b:
		return true
	case a.IsScalar() && b.IsScalar():
		return t.Same(a, b)
	case a.Kind() != b.Kind():
		return false
	case a.Kind() == jsontree.Array:
		return slices.EqualFunc(a.Items(), b.Items(), func(x, y *jsontree.Node) bool { return same(t.Item(), x, y) })
	}
	return !slices.ContainsFunc(keysOf(a, b), func(key string) bool { return !sameField(t, key, a.Get(key), b.Get(key)) })
}

func sameField(holder *kubeschema.Type, key string, a, b *jsontree.Node) bool {
	aIsVoid, bIsVoid := isVoid(holder, key, a), isVoid(holder, key, b)
	if aIsVoid || bIsVoid {
		return aIsVoid && bIsVoid
	}
	return same(holder.Child(key), a, b)
}

// keysOf returns the keys of after, and then those that only before has.
func keysOf(before, after *jsontree.Node) []string {
	var keys []string
	for _, m := range after.Members() {
		keys = append(keys, m.Key)
	}
	for _, m := range before.Members() {
		if after.Get(m.Key) == nil {
			keys = append(keys, m.Key)
		}
	}
	return keys
}

// tidy returns a value without its void fields. A rule cannot have a null, and the others would only make it longer.
func tidy(t *kubeschema.Type, value *jsontree.Node) *jsontree.Node {
	switch value.Kind() {
	case jsontree.Object:
		var members []jsontree.Member
		for _, m := range value.Members() {
			if !isVoid(t, m.Key, m.Value) {
				members = append(members, jsontree.Member{Key: m.Key, Value: tidy(t.Child(m.Key), m.Value)})
			}
		}
		return jsontree.NewObject(members...)
	case jsontree.Array:
		var items []*jsontree.Node
		for _, item := range value.Items() {
			items = append(items, tidy(t.Item(), item))
		}
		return jsontree.NewArray(items...)
	default:
		return value
	}
}
