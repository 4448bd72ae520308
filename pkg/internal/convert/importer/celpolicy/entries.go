package celpolicy

import (
	"slices"

	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
)

// addForEachTurn records a loop over one list that adds a computed key to a map outside it, and reports whether that is what it is.
func (t *translator) addForEachTurn(o operation) bool {
	item := o.loops[0]
	if len(o.loops) > 1 || o.at.key == nil || o.value == nil || len(o.at.path.items()) > 0 {
		return false
	}
	// A repeated key is an error in transformMapEntry, so the key must be a constant joined to a name that no two items share.
	name := item.child("name").read()
	terms := slices.DeleteFunc(celsyntax.Operands(operators.Add, o.at.key), isScalar)
	if !t.hasUniqueNames(item.parent()) || len(terms) != 1 || !celsyntax.Same(terms[0], name) {
		return false
	}
	variable := celsyntax.Ident(unusedName("item", o.at.key, o.value, o.when))
	args := []expr{celsyntax.Ident("_"), variable}
	outside := o.element
	outside.when = celsyntax.Bool(true)
	var filters []expr
	for _, condition := range celsyntax.Conjuncts(o.when) {
		if hasPosition(condition) {
			filters = append(filters, rebase(condition, item, variable))
		} else {
			outside = outside.under(condition)
		}
	}
	if len(filters) > 0 {
		args = append(args, celsyntax.And(filters...))
	}
	args = append(args, rebase(celsyntax.Map(celsyntax.Entry{Key: o.at.key, Value: o.value}), item, variable))
	entries := celsyntax.Method(t.orValue(item.parent(), celsyntax.List()), "transformMapEntry", args...)
	t.putValue(o.at.path, outside.with(entries), false)
	return true
}
