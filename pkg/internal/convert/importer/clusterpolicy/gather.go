package clusterpolicy

import (
	"slices"

	"github.com/google/cel-go/common/ast"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/jmespath"
)

// within accounts for a loop. If the edit is not in the loop's element, then it
// is made once, where any element calls for it, or with a value from all of them.
func (e edit) within(l loop) edit {
	if slices.Contains(e.items.variables, l.element) {
		e.when = celsyntax.Conjuncts(slices.Concat([]celsyntax.Expr{l.filter}, l.when, e.when)...)
		return e
	}
	var inside, outside []celsyntax.Expr
	for _, test := range slices.Concat(celsyntax.Conjuncts(l.list.Needs...), l.when, e.when) {
		if celsyntax.UsesAny(test, l.element, l.index) {
			inside = append(inside, test)
		} else {
			outside = append(outside, test)
		}
	}
	switch {
	case e.written != nil && celsyntax.UsesAny(e.written, l.element, l.index):
		e.written = e.gathered(l, celsyntax.And(inside...))
	case len(inside) > 0:
		outside = append(outside, l.macro("exists", "exists", celsyntax.And(inside...)))
	case l.list.Presence != nil || !l.list.IsNeverEmpty:
		outside = append(outside, celsyntax.Exists(l.list.OrEmpty(), "", celsyntax.Bool(true)))
	}
	e.when = celsyntax.Conjuncts(outside...)
	return e
}

// gathered returns one value that has the list item, or the entry of a map, of every element that passes a test.
func (e edit) gathered(l loop, test celsyntax.Expr) celsyntax.Expr {
	var args []celsyntax.Expr
	if !celsyntax.IsTrue(test) {
		args = append(args, test)
	}
	entries, listed := celsyntax.Entries(e.written), e.written.AsList().Elements()
	// Kyverno runs a strategic merge from the last element, and puts each new item first.
	endsInListOrder := !l.isAscending && (!l.isDescending || e.position == v1alpha1.PositionFirst)
	switch {
	case len(entries) == 1 && celsyntax.UsesAny(entries[0].Key, l.element, l.index):
		return l.macro("", "transformMapEntry", append(args, e.written)...)
	case len(listed) == 1 && e.t.Identity != nil && endsInListOrder:
		return l.macro("map", "transformList", append(args, uniform(listed[0]))...)
	default:
		e.source.Refuse("every element of the loop writes its own value to "+e.key()+", where only one can stay",
			"edit the element itself, or compute one value for all with JMESPath")
		return celsyntax.String("")
	}
}

// macro calls a macro on the loop's list. It takes the one that has an index too if that is needed, or if there is no other.
func (l loop) macro(plain, withIndex string, args ...celsyntax.Expr) celsyntax.Expr {
	element := celsyntax.Ident(jmespath.ItemName(l.list.Expr, args...))
	index := celsyntax.Ident(celsyntax.UnusedName("i", append(slices.Clip(args), element)...))
	name, variables := plain, []celsyntax.Expr{element}
	if plain == "" || celsyntax.UsesAny(celsyntax.List(args...), l.index) {
		name, variables = withIndex, []celsyntax.Expr{index, element}
	}
	for _, arg := range args {
		variables = append(variables, celsyntax.Substitute(celsyntax.Substitute(arg, l.element, element), l.index, index))
	}
	return celsyntax.Method(l.list.OrEmpty(), name, variables...)
}

// uniform makes the maps in a value fit to stand within an expression, where all the values of a map must have one type.
func uniform(e celsyntax.Expr) celsyntax.Expr {
	return celsyntax.Rewrite(e, func(e celsyntax.Expr) celsyntax.Expr {
		isNoString := func(value celsyntax.Expr) bool {
			_, isText := celsyntax.Text(value)
			return value.Kind() == ast.MapKind || value.Kind() == ast.ListKind || value.Kind() == ast.LiteralKind && !isText
		}
		entries := celsyntax.Entries(e)
		if len(entries) < 2 || !slices.ContainsFunc(entries, func(entry celsyntax.Entry) bool { return isNoString(entry.Value) }) {
			return e
		}
		for i, entry := range entries {
			entries[i].Value = celsyntax.Call("dyn", entry.Value)
		}
		return celsyntax.Map(entries...)
	})
}
