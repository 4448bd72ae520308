package celpolicy

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
)

// read is a part of the object on which an expression depends.
type read struct {
	path path
	// isShallow is set if all that matters is whether there is a value and, for a list, which items it has.
	isShallow bool
}

// anyItem is the position of a loop inside an expression.
func anyItem() expr { return celsyntax.Ident(positionPrefix + "any") }

// withItems returns a loop over a list in the object with an item of that list in place of its variable,
// so that what the loop reads has a path from the top. Any other expression stays as it is.
func withItems(e expr) expr {
	names := celsyntax.Bound(e)
	if len(names) == 0 || strings.HasPrefix(celsyntax.Function(e), "opt") {
		return e
	}
	// Of two variables, the first is the index.
	name := names[len(names)-1]
	loop := e.AsCall()
	list, isList := listOf(withoutFilters(loop.Target()))
	if !isList || !list.inObject() || celsyntax.UsesAny(list.read(), name) {
		return e
	}
	args := slices.Clone(loop.Args())
	for i := len(names); i < len(args); i++ {
		args[i] = celsyntax.Substitute(args[i], name, list.item(anyItem()).read())
	}
	return celsyntax.Method(loop.Target(), loop.FunctionName(), args...)
}

func withoutFilters(e expr) expr {
	for {
		source, _, isFilter := asMethod(e, "filter", 2)
		if !isFilter {
			return e
		}
		e = source
	}
}

// readsOf returns the parts of the object that some expressions read.
func (t *translator) readsOf(expressions ...expr) []read {
	var reads []read
	for _, e := range expressions {
		reads = t.appendReads(reads, e, false)
	}
	return reads
}

func (t *translator) appendReads(reads []read, e expr, isShallow bool) []read {
	if !t.spend(1) {
		return reads
	}
	p, _ := pathOf(e)
	tested, isPresence := t.asPresence(e)
	if isPresence {
		p = tested
	} else if inner, fallback, hasFallback := asFallback(e); hasFallback {
		p = inner
		reads = t.appendReads(reads, fallback, false)
	}
	if p.inObject() {
		isShallow = isPresence || isShallow && t.isList(p)
		for _, item := range p.items() {
			reads = t.appendReads(reads, item.last().index, false)
		}
		return append(reads, read{path: p, isShallow: isShallow})
	}
	if args, isSize := asCall(e, "size", 1); isSize {
		return t.appendReads(reads, args[0], true)
	}
	if bound := withItems(e); bound != e {
		// A filter hands its items on whole, unless all that is wanted of it is their number.
		loop := bound.AsCall()
		reads = t.appendReads(reads, loop.Target(), isShallow || loop.FunctionName() != "filter" && loop.FunctionName() != "sortBy")
		for _, arg := range loop.Args()[1:] {
			reads = t.appendReads(reads, arg, false)
		}
		return reads
	}
	for _, operand := range celsyntax.Children(e) {
		reads = t.appendReads(reads, operand, false)
	}
	return reads
}

// changes reports whether an edit may change the answer to a read.
func (t *translator) changes(e edit, r read) bool {
	if !e.path.overlaps(r.path) {
		return false
	}
	depth := len(r.path.segments)
	switch {
	case len(e.path.segments) <= depth:
		return !e.createsParent() || len(e.path.segments) == depth
	case !r.isShallow:
		return true
	case e.verb == remove:
		return len(e.path.segments) == depth+1 && e.path.isItem()
	}
	// The edit is further down, so it matters only if it creates this parent.
	return len(e.path.lastItem().segments) < depth && !t.implies([]expr{e.when}, t.present(e.path.prefix(depth)))
}

// changesAny reports whether one of some edits may change the value of an expression.
func (t *translator) changesAny(edits []edit, e expr) bool {
	return slices.ContainsFunc(t.readsOf(e), func(r read) bool {
		return slices.ContainsFunc(edits, func(made edit) bool { return t.changes(made, r) })
	})
}

// misleads reports whether one edit, if it is made first, may change what another edit of the same mutation does.
func (t *translator) misleads(first, second edit) bool {
	var reads []read
	for _, e := range with(second.expressions(), second.premise) {
		reads = t.appendReads(reads, t.withoutUnaffectedSearches(e, first), false)
	}
	for _, item := range second.path.items() {
		reads = append(reads, read{path: item.parent(), isShallow: true})
	}
	reads = slices.DeleteFunc(reads, func(r read) bool { return !t.changes(first, r) })
	if len(reads) == 0 {
		return false
	}
	// It does no harm if the second edit is ruled out, wherever the first is made, by something that the first leaves alone.
	// That reasoning needs both to be about the same list item.
	if slices.ContainsFunc(reads, func(r read) bool { return !r.path.hasPrefix(first.path.lastItem()) }) {
		return true
	}
	unchanged := slices.DeleteFunc(celsyntax.Conjuncts(second.effect), func(c expr) bool { return t.changesAny([]edit{first}, c) })
	return t.canHold(with(unchanged, first.effect)...)
}

// withoutUnaffectedSearches puts a constant in place of each search whose answer an insert cannot change.
// To add a toleration with the key a changes the list, but not whether it has one with the key b.
func (t *translator) withoutUnaffectedSearches(e expr, made edit) expr {
	if made.verb != insert || !t.spend(1) {
		return e
	}
	s, isMembership := asMembership(e)
	if !isMembership || !s.list.equal(made.path) {
		return mapOperands(e, func(operand expr) expr { return t.withoutUnaffectedSearches(operand, made) })
	}
	hasOtherKey := func(own search) bool { return slices.Equal(own.field, s.field) && !celsyntax.Same(own.value, s.value) }
	for _, item := range made.items {
		if searches, _ := t.searchesFor(made.path, item); !slices.ContainsFunc(searches, hasOtherKey) {
			return e
		}
	}
	return celsyntax.Bool(true)
}

func hasPosition(e expr) bool {
	return contains(e, func(part expr) bool { return part.Kind() == ast.IdentKind && isPosition(part) })
}
