package draft

import (
	"slices"

	"github.com/google/cel-go/common/ast"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// fragmentOf spells an expression as YAML as far down as it can, with $cel only for what is computed.
func fragmentOf(e celsyntax.Expr) *jsontree.Node {
	switch {
	case e.Kind() == ast.LiteralKind && celsyntax.Constant(e) != nil:
		return celsyntax.Constant(e)
	case e.Kind() == ast.ListKind && len(e.AsList().OptionalIndices()) == 0:
		var items []*jsontree.Node
		for _, item := range e.AsList().Elements() {
			items = append(items, fragmentOf(item))
		}
		return jsontree.NewArray(items...)
	case isFragmentMap(e):
		var members []jsontree.Member
		for _, entry := range celsyntax.Entries(e) {
			key, _ := celsyntax.Text(entry.Key)
			members = append(members, jsontree.Member{Key: key, Value: fragmentOf(entry.Value)})
		}
		return jsontree.NewObject(members...)
	default:
		return jsontree.NewObject(jsontree.Member{Key: merge.ComputedKey, Value: jsontree.NewString(celsyntax.Format(e))})
	}
}

// isFragmentMap reports whether an expression can be written as a map of YAML. One that has the key
// $cel cannot, since that would be taken for an expression.
func isFragmentMap(e celsyntax.Expr) bool {
	return celsyntax.HasPlainKeys(e) && entryIndex(celsyntax.Entries(e), merge.ComputedKey) < 0
}

func entryIndex(entries []celsyntax.Entry, key string) int {
	return slices.IndexFunc(entries, func(entry celsyntax.Entry) bool {
		text, _ := celsyntax.Text(entry.Key)
		return text == key
	})
}

// JoinFragments returns one fragment that writes what two do. They must write different places.
func JoinFragments(first, second celsyntax.Expr) celsyntax.Expr {
	entries := celsyntax.Entries(first)
	for _, entry := range celsyntax.Entries(second) {
		key, _ := celsyntax.Text(entry.Key)
		if i := entryIndex(entries, key); i >= 0 {
			entries[i].Value = JoinFragments(entries[i].Value, entry.Value)
		} else {
			entries = append(entries, entry)
		}
	}
	return celsyntax.Map(entries...)
}

// below returns what a fragment has at the end of some levels of maps, each of which has one entry.
func below(fragment celsyntax.Expr, levels int) celsyntax.Expr {
	for range levels {
		fragment = celsyntax.Entries(fragment)[0].Value
	}
	return fragment
}
