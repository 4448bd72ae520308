package jmespath

import (
	"cmp"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// asJSON returns the JSON text of a value that is present. CEL has no function for
// that, so the text is put together, which is possible only where the structure is known.
func (t *translator) asJSON(v Value) Value {
	switch {
	case v.Entries != nil:
		return t.entriesAsJSON(v.Entries)
	case v.Type.Shape == kubeschema.String:
		t.Note("In JSON text Kyverno escapes <, > and &, and this rule does not.")
		return Text(celsyntax.Fold(celsyntax.Fill("strings.quote(_1)", v.Expr)))
	case v.Type.Shape == kubeschema.Int || v.Type.Shape == kubeschema.Bool:
		return Text(celsyntax.Fold(celsyntax.Call("string", v.Expr)))
	case v.Type.Shape == kubeschema.List:
		var items celsyntax.Expr
		t.withItem(v, func(variable celsyntax.Expr, item Value) {
			items = celsyntax.Fill("_1.map(_2, _3).join(',')", v.Expr, variable, t.asJSON(item).Expr)
		})
		return Text(celsyntax.Concat(celsyntax.String("["), celsyntax.Fold(items), celsyntax.String("]")))
	default:
		return t.refuse("CEL cannot write a whole map of the object as text", "name the fields that are needed")
	}
}

// entriesAsJSON sorts the keys, as Go's encoder does.
func (t *translator) entriesAsJSON(entries []Entry) Value {
	sorted := slices.SortedFunc(slices.Values(entries), func(a, b Entry) int { return cmp.Compare(a.Key, b.Key) })
	parts := []celsyntax.Expr{celsyntax.String("{")}
	for i, entry := range sorted {
		if i > 0 {
			parts = append(parts, celsyntax.String(","))
		}
		key := celsyntax.String(string(jsontree.NewString(entry.Key).JSON()) + ":")
		parts = append(parts, key, t.asJSON(t.concrete(entry.Value).Resolved()).Expr)
	}
	return Text(celsyntax.Concat(append(parts, celsyntax.String("}"))...))
}
