package celpolicy

import (
	"slices"
	"strconv"

	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
)

func (t *translator) foldOperator(e expr, facts []expr) expr {
	function, args := operator(e)
	switch {
	case function == operators.LogicalAnd, function == operators.LogicalOr:
		return t.simplify(e, nil)
	case function == operators.LogicalNot:
		return celsyntax.Not(args[0])
	case function == operators.Conditional:
		return t.foldConditional(args[0], args[1], args[2])
	case function == operators.Add:
		return foldAdd(args[0], args[1])
	case function == operators.Equals:
		return t.foldEquals(args[0], args[1], facts)
	case function == operators.NotEquals:
		return celsyntax.Not(t.foldEquals(args[0], args[1], facts))
	case function == operators.In:
		return t.foldIn(args[0], args[1], facts)
	case function == "string" && len(args) == 1 && t.isText(args[0]):
		return args[0]
	case function == "string" && len(args) == 1 && isScalar(args[0]):
		if number, ok := integer(args[0]); ok {
			return celsyntax.String(strconv.FormatInt(number, 10))
		}
	case function == "size" && len(args) == 1:
		return celsyntax.Call("size", t.orEmpty(args[0], facts))
	case len(args) == 2:
		if found := t.foldFound(function, args[0], args[1]); found != nil {
			return found
		}
	}
	return e
}

func (t *translator) foldConditional(condition, yes, no expr) expr {
	if short := t.withFallback(condition, yes, no); short != nil {
		return short
	}
	if short := t.withFallback(celsyntax.Not(condition), no, yes); short != nil {
		return short
	}
	switch {
	case celsyntax.Same(yes, no) && !t.canFail(condition, nil):
		return yes
	case celsyntax.IsFalse(no):
		return t.simplify(celsyntax.And(condition, yes), nil)
	case celsyntax.IsTrue(yes):
		return t.simplify(celsyntax.Or(condition, no), nil)
	case celsyntax.IsFalse(yes):
		return t.simplify(celsyntax.And(celsyntax.Not(condition), no), nil)
	case celsyntax.IsTrue(no):
		return t.simplify(celsyntax.Or(celsyntax.Not(condition), yes), nil)
	}
	return celsyntax.Call(operators.Conditional, condition, yes, no)
}

// withFallback shortens has(a) ? a : b, and has(list) ? list.filter(…) : []. It returns nil for anything else.
func (t *translator) withFallback(condition, value, fallback expr) expr {
	tested, ok := t.asPresence(condition)
	if !ok {
		return nil
	}
	if read, optional := pathOf(value); !optional && read.equal(tested) {
		return t.orValue(tested, fallback)
	}
	list, empty, isTotal := asFallback(loopSource(value))
	if isTotal && isEmptyList(empty) && isEmptyList(fallback) && list.equal(tested) {
		return value
	}
	return nil
}

// loopSource returns the list at the start of a chain of filters and maps.
func loopSource(e expr) expr {
	for len(celsyntax.Bound(e)) > 0 && slices.Contains([]string{"filter", "map"}, e.AsCall().FunctionName()) {
		e = e.AsCall().Target()
	}
	return e
}

func foldAdd(left, right expr) expr {
	first, firstIsText := celsyntax.Text(left)
	second, secondIsText := celsyntax.Text(right)
	switch {
	case firstIsText && secondIsText && len(first)+len(second) < maxText:
		return celsyntax.String(first + second)
	case isEmptyList(left):
		return right
	case isEmptyList(right):
		return left
	}
	return celsyntax.Call(operators.Add, left, right)
}

func (t *translator) foldEquals(left, right expr, facts []expr) expr {
	if isScalar(left) || isNull(left) {
		left, right = right, left
	}
	if isScalar(left) && isScalar(right) && celsyntax.Same(zeroOf(left), zeroOf(right)) {
		return celsyntax.Bool(celsyntax.Same(left, right))
	}
	p, optional := pathOf(left)
	isField := !optional && len(p.segments) > 0
	if isNull(right) {
		_, isLiteral := fieldsOf(left)
		isLookup := isIdent(p.root, "variables") && len(p.segments) == 1
		tested, fallback, hasFallback := asFallback(left)
		switch {
		case hasFallback && isNull(fallback):
			return celsyntax.Not(t.present(tested))
		case isNull(withoutDyn(left)), isLiteral:
			return celsyntax.Bool(!isLiteral)
		case isField && !isLookup:
			// The API server has dropped the nulls of an object by the time of admission.
			return celsyntax.Not(t.present(p))
		}
	}
	if found := t.foldFound(operators.Equals, left, right); found != nil {
		return found
	}
	if registry := foldRegistryTest(left, right); registry != nil {
		return registry
	}
	if branches, ok := asCall(left, operators.Conditional, 3); ok && isScalar(right) && slices.ContainsFunc(branches[1:], isScalar) {
		return t.foldConditional(branches[0], t.foldEquals(branches[1], right, nil), t.foldEquals(branches[2], right, nil))
	}
	// A comparison that cannot fail needs no has() beside it.
	if isField && isScalar(right) && !celsyntax.Same(right, zeroOf(right)) && !t.isFilledIn(p) && t.implies(facts, t.present(p)) {
		return t.equalsIfPresent(p, right)
	}
	return celsyntax.Call(operators.Equals, left, right)
}

// foldFound turns a comparison that tells whether a search or a filter has found an item into exists(). It returns nil for any other.
func (t *translator) foldFound(comparison string, left, right expr) expr {
	if _, isNumber := integer(right); !isNumber {
		return nil
	}
	// These are the spellings of "found" and of "not found".
	var found expr
	var yes, no []string
	if s, ok := asSearch(left); ok && t.isList(s.list) {
		found = t.contains(s)
		yes = []string{operators.GreaterEquals + "0", operators.Greater + "-1"}
		no = []string{operators.Less + "0", operators.Equals + "-1"}
	} else if args, isSize := asCall(left, "size", 1); isSize {
		counted := args[0]
		if unmapped, _, isMap := asMethod(counted, "map", 2); isMap {
			counted = unmapped
		}
		source, filter, isFilter := asMethod(counted, "filter", 2)
		if !isFilter {
			return nil
		}
		found = celsyntax.Method(source, "exists", filter...)
		yes = []string{operators.Greater + "0", operators.GreaterEquals + "1"}
		no = []string{operators.Equals + "0", operators.Less + "1"}
	}
	switch spelling := comparison + celsyntax.Format(right); {
	case slices.Contains(yes, spelling):
		return found
	case slices.Contains(no, spelling):
		return celsyntax.Not(found)
	}
	return nil
}

func (t *translator) foldIn(item, collection expr, facts []expr) expr {
	if options, isLiteral := itemsOf(collection); isLiteral && isScalar(item) {
		if !slices.ContainsFunc(options, func(option expr) bool { return !isScalar(option) }) {
			return celsyntax.Bool(slices.ContainsFunc(options, func(option expr) bool { return celsyntax.Same(option, item) }))
		}
	}
	return celsyntax.Call(operators.In, item, t.orEmpty(collection, facts))
}
