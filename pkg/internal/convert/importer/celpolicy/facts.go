package celpolicy

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// rewriteOperands rewrites each operand of an expression in turn. It passes on the facts that hold
// wherever that operand decides the result: in has(a) && a == 1, there is an a where it is compared.
func rewriteOperands(e expr, facts []expr, rewrite func(operand expr, facts []expr) expr) expr {
	function, args := operator(e)
	switch function {
	case operators.LogicalAnd:
		left := rewrite(args[0], facts)
		if celsyntax.IsFalse(left) {
			return left
		}
		return celsyntax.And(left, rewrite(args[1], with(facts, left)))
	case operators.LogicalOr:
		left := rewrite(args[0], facts)
		if celsyntax.IsTrue(left) {
			return left
		}
		return celsyntax.Or(left, rewrite(args[1], with(facts, celsyntax.Not(left))))
	case operators.Conditional:
		condition := rewrite(args[0], facts)
		if celsyntax.IsTrue(condition) {
			return rewrite(args[1], facts)
		}
		if celsyntax.IsFalse(condition) {
			return rewrite(args[2], facts)
		}
		return celsyntax.Call(function, condition, rewrite(args[1], with(facts, condition)), rewrite(args[2], with(facts, celsyntax.Not(condition))))
	}
	names := celsyntax.Bound(e)
	if len(names) == 0 {
		return mapOperands(e, func(operand expr) expr { return rewrite(operand, facts) })
	}
	loop := e.AsCall()
	source := rewrite(loop.Target(), facts)
	// A fact about an outer variable says nothing of an inner one that has its name.
	facts = slices.DeleteFunc(slices.Clone(facts), func(fact expr) bool { return celsyntax.UsesAny(fact, names...) })
	args = slices.Clone(loop.Args())
	for i := len(names); i < len(args); i++ {
		args[i] = rewrite(args[i], facts)
		if i < len(args)-1 {
			// This is the filter of map(item, filter, value).
			facts = with(facts, args[i])
		}
	}
	return celsyntax.Method(source, loop.FunctionName(), args...)
}

// withoutNeedlessFallbacks takes orValue() off the values that the facts require to be present.
func (t *translator) withoutNeedlessFallbacks(e expr, facts []expr) expr {
	if p, _, ok := asFallback(e); ok && t.implies(facts, t.present(p)) {
		return p.read()
	}
	return rewriteOperands(e, facts, t.withoutNeedlessFallbacks)
}

// partialFunctions fail on some values of the right type.
var partialFunctions = []string{
	"int", "uint", "double", "bool", "quantity", "duration", "timestamp", "url", "ip", "cidr", "semver",
	"substring", "value", "asInteger", "min", "max", "unmarshal", "parse", "decode",
	operators.Index, operators.Divide, operators.Modulo,
}

// canFail reports whether an expression may fail on a valid object of which the facts hold.
func (t *translator) canFail(e expr, facts []expr) bool {
	fails := false
	var visit func(e expr, facts []expr) expr
	visit = func(e expr, facts []expr) expr {
		p, optional := pathOf(e)
		if tested, isPresence := t.asPresence(e); isPresence {
			p, optional = tested, true
		}
		if len(p.segments) > 0 {
			if optional {
				p = p.prefix(t.sureLength(p))
			}
			fails = fails || !t.canRead(p, facts)
			visit(p.root, facts)
			return e
		}
		if e.Kind() == ast.CallKind && slices.Contains(partialFunctions, e.AsCall().FunctionName()) {
			fails = true
		}
		if len(celsyntax.Bound(e)) > 0 && celsyntax.Function(celsyntax.Target(e)) == operators.Add {
			// The items of joined lists, such as all of a pod's containers, are taken to be like those of the first.
			visit(celsyntax.Target(e), facts)
			e = celsyntax.Method(celsyntax.Operands(operators.Add, celsyntax.Target(e))[0], celsyntax.Function(e), celsyntax.Args(e)...)
		}
		rewriteOperands(withItems(e), facts, visit)
		return e
	}
	visit(e, facts)
	return fails
}

// canRead reports whether there is sure to be a value at a path.
func (t *translator) canRead(p path, facts []expr) bool {
	if isIdent(p.root, "request") {
		return t.isInEveryRequest(p) || t.implies(facts, t.present(p))
	}
	if isIdent(p.root, "variables") && len(p.segments) > 0 {
		if found := t.lookupNamed(p.segments[0].key); found != nil && !found.optional {
			return false
		}
	}
	for _, item := range p.items() {
		index := item.last().index
		number, isNumber := integer(index)
		s, isSearch := asSearch(index)
		isFirstContainer := isNumber && number == 0 && t.isAlwaysPresent(item.parent())
		isFound := isSearch && t.implies(facts, t.contains(s))
		if !isPosition(index) && !isFirstContainer && !isFound {
			return false
		}
	}
	for t.isFilledIn(p) {
		p = p.parent()
	}
	return t.isSureMetadata(p) || t.implies(facts, t.present(p))
}

// isFilledIn reports whether a field is there whenever its parent is, for all practical purposes.
func (t *translator) isFilledIn(p path) bool {
	if len(p.segments) == 0 || p.isItem() {
		return false
	}
	parent := t.typeOf(p.parent())
	key := p.last().key
	if key == "image" && parent.IsContainer() {
		return true
	}
	if key == "name" && len(p.segments) > 1 && p.parent().last().key == "metadata" {
		// Controllers leave the names of their Pods and Jobs to the API server, which makes them up after admission.
		return !p.inObject() || t.kind.GroupKind != kubeschema.PodKind
	}
	if list := p.parent(); list.isItem() {
		if identity := t.typeOf(list.parent()).Identity; identity != nil && len(identity.Keys) == 1 {
			if only := identity.Keys[0]; !only.Optional && slices.Equal(only.Path, []string{key}) {
				return true
			}
		}
	}
	field := parent.Fields[key]
	return field != nil && field.FillsZero
}

func (t *translator) isInEveryRequest(p path) bool {
	if len(p.segments) == 0 {
		return true
	}
	switch p.segments[0].key {
	case "name":
		return t.isFilledIn(objectPath("metadata", "name"))
	case "namespace":
		return t.kind.Scope == kubeschema.Namespaced || t.kind.GroupKind == kubeschema.NamespaceKind
	case "subResource", "options":
		return false
	}
	return len(p.segments) < 3
}
