package gatekeeper

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// computed returns a literal as it must be spelt inside an expression, where the items of
// a list and the values of a map must be of one type. Where they are not, each becomes dyn.
func computed(literal celsyntax.Expr) celsyntax.Expr {
	spelt, _ := withType(literal)
	return spelt
}

// withType is computed, and also returns text that is equal for two literals only if their types are.
func withType(literal celsyntax.Expr) (spelt celsyntax.Expr, typeName string) {
	if entries := celsyntax.Entries(literal); len(entries) > 0 {
		values := make([]celsyntax.Expr, len(entries))
		for i, entry := range entries {
			values[i] = entry.Value
		}
		values, valueType := ofOneType(values)
		for i := range entries {
			entries[i].Value = values[i]
		}
		return celsyntax.Map(entries...), "map of " + valueType
	}
	if items := literal.AsList().Elements(); len(items) > 0 {
		items, itemType := ofOneType(items)
		return celsyntax.List(items...), "list of " + itemType
	}
	constant := celsyntax.Constant(literal)
	switch {
	case constant == nil:
		return literal, jsontree.String.String() // All that a mutator computes is a name.
	case constant.IsInteger():
		return literal, "integer"
	default:
		return literal, constant.Kind().String()
	}
}

func ofOneType(literals []celsyntax.Expr) (spelt []celsyntax.Expr, typeName string) {
	var typeNames []string
	for _, literal := range literals {
		one, name := withType(literal)
		spelt, typeNames = append(spelt, one), append(typeNames, name)
	}
	if len(slices.Compact(typeNames)) == 1 {
		return spelt, typeNames[0]
	}
	for i, one := range spelt {
		spelt[i] = celsyntax.Call("dyn", one)
	}
	return spelt, "dyn"
}

// withoutAbsent leaves out the fields of a value that a rule cannot write, and that the API server
// would not store: those that are null, and the empty lists that a fragment would merge.
func withoutAbsent(t *kubeschema.Type, value *jsontree.Node) *jsontree.Node {
	switch value.Kind() {
	case jsontree.Object:
		var members []jsontree.Member
		for _, member := range value.Members() {
			child := t.Child(member.Key)
			if !member.Value.IsNull() && !isEmptyKeyedList(child, member.Value) {
				members = append(members, jsontree.Member{Key: member.Key, Value: withoutAbsent(child, member.Value)})
			}
		}
		return jsontree.NewObject(members...)
	case jsontree.Array:
		var items []*jsontree.Node
		for _, item := range value.Items() {
			items = append(items, withoutAbsent(t.Item(), item))
		}
		return jsontree.NewArray(items...)
	default:
		return value
	}
}

func isEmptyKeyedList(t *kubeschema.Type, value *jsontree.Node) bool {
	return t.Identity != nil && value.Kind() == jsontree.Array && len(value.Items()) == 0
}

// checkFits refuses a value that a rule would convert or refuse, and that Gatekeeper writes as it is.
func checkFits(field draft.Field, t *kubeschema.Type) {
	if field.IsSet() && !t.Admits(field.Value.Kind()) {
		field.Malformed(t.Mismatch(field.Value).Error())
	}
	switch field.Value.Kind() {
	case jsontree.Object:
		for _, member := range field.Members() {
			checkFits(member, t.Child(member.Key()))
		}
	case jsontree.Array:
		for _, item := range field.Items() {
			checkFits(item, t.Item())
		}
	default:
	}
}
