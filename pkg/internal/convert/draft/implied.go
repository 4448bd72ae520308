package draft

import (
	"slices"

	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// withoutImplied drops a test that a value is present, where another test fails without that value.
func withoutImplied(tests []celsyntax.Expr) []celsyntax.Expr {
	return slices.DeleteFunc(slices.Clone(tests), func(test celsyntax.Expr) bool {
		path, ok := celsyntax.Presence(test)
		if !ok || !isPresenceTest(test) {
			return false
		}
		return slices.ContainsFunc(tests, func(other celsyntax.Expr) bool { return celsyntax.IsFalse(whereAbsent(other, path)) })
	})
}

// whereAbsent returns what a test comes to if a value is absent, as far as it says so with orValue.
func whereAbsent(test celsyntax.Expr, absent celsyntax.Path) celsyntax.Expr {
	changed := false
	test = celsyntax.Rewrite(test, func(e celsyntax.Expr) celsyntax.Expr {
		if celsyntax.Function(e) != "orValue" || celsyntax.Target(e) == nil || len(celsyntax.Args(e)) != 1 {
			return e
		}
		if isEmptyWithout(celsyntax.Target(e), absent) {
			changed = true
			return celsyntax.Args(e)[0]
		}
		return e
	})
	if !changed {
		return test
	}
	return celsyntax.Fold(test)
}

// isEmptyWithout reports whether an optional is empty if a value is absent. So a.?b.?c is without a.b, but a.b.?c fails.
func isEmptyWithout(optional celsyntax.Expr, absent celsyntax.Path) bool {
	path, ok := celsyntax.PathOf(optional)
	if !ok || !absent.Contains(path) {
		return false
	}
	for range len(path.Keys) - len(absent.Keys) {
		optional, _ = celenv.Selection(optional)
		if optional == nil {
			return false
		}
	}
	return celsyntax.IsOptionalPath(optional)
}

// onlyAsksForItems reports whether a test holds just if a list has items, and all the steps run on that list's items.
func onlyAsksForItems(test celsyntax.Expr, steps []Step) bool {
	list, ok := listAskedFor(test)
	isElsewhere := func(s Step) bool {
		return len(s.Each) <= len(list.Keys) || !s.Each[:len(list.Keys)].Equal(fieldpath.Of(list.Keys...))
	}
	return ok && list.Variable == celenv.Object && !slices.ContainsFunc(steps, isElsewhere)
}

// listAskedFor knows has(list) and size(list) > 0, in their usual spellings.
func listAskedFor(test celsyntax.Expr) (celsyntax.Path, bool) {
	if isPresenceTest(test) {
		return celsyntax.Presence(test)
	}
	sides := celsyntax.Args(test)
	if len(sides) != 2 || celsyntax.Function(sides[0]) != "size" || len(celsyntax.Children(sides[0])) != 1 {
		return celsyntax.Path{}, false
	}
	list := celsyntax.Children(sides[0])[0]
	if celsyntax.Function(list) == "orValue" && celsyntax.Target(list) != nil {
		list = celsyntax.Target(list)
	}
	path, isPath := celsyntax.PathOf(list)
	comparison := celsyntax.Function(test) + celsyntax.Format(sides[1])
	return path, isPath && slices.Contains([]string{operators.Greater + "0", operators.GreaterEquals + "1", operators.NotEquals + "0"}, comparison)
}

func isPresenceTest(test celsyntax.Expr) bool {
	return celsyntax.Function(test) == operators.Has || celsyntax.Function(test) == "hasValue"
}
