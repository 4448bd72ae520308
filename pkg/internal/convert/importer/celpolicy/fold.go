package celpolicy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// fold works out all that is known of an expression once the kind is: variables, tests of the kind,
// and constants. It also gives one spelling to what has several, so that later stages need know only that.
// The result is the same as the expression's wherever the facts hold and the expression does not fail.
func (t *translator) fold(e expr, facts []expr) expr {
	if e.Kind() == ast.LiteralKind {
		return e
	}
	if !t.spend(1) {
		return celsyntax.Bool(false)
	}
	if args, ok := asCall(e, "has", 1); ok && args[0].Kind() == ast.SelectKind {
		return t.foldHas(args[0].AsSelect(), facts)
	}
	if name, ok := asVariable(e); ok && t.lookupNamed(name) == nil {
		return t.variable(name)
	}
	if isIdent(e, "variables") {
		t.refuse("it reads variables in another way than as variables.NAME", "write it so")
	}
	if _, isLookup := asVariable(e); isLookup {
		return e
	}
	e = rewriteOperands(e, facts, t.fold)
	if replaced := t.foldLibrary(e); replaced != nil {
		return replaced
	}
	if p, optional := pathOf(e); len(p.segments) > 0 {
		return t.foldRead(p, optional)
	}
	if p, ok := t.asPresence(e); ok {
		return t.present(p)
	}
	if e.Kind() != ast.CallKind {
		return e
	}
	if e.AsCall().IsMemberFunction() {
		return t.foldMethod(e, facts)
	}
	return t.foldOperator(e, facts)
}

func (t *translator) foldHas(selection ast.SelectExpr, facts []expr) expr {
	if isIdent(selection.Operand(), "variables") {
		// The source's variables are always there, unless working one out fails.
		return celsyntax.Bool(true)
	}
	operand := t.fold(selection.Operand(), facts)
	if fields, isLiteral := fieldsOf(operand); isLiteral && hasOnlyPlainFields(fields) {
		return celsyntax.Bool(fieldOf(operand, selection.FieldName()) != nil)
	}
	p, optional := operandPath(operand)
	if _, _, hasFallback := asFallback(operand); optional || hasFallback {
		return t.present(p.child(selection.FieldName()))
	}
	t.noteLeniency(p, facts)
	return t.present(p.child(selection.FieldName()))
}

func (t *translator) foldRead(p path, optional bool) expr {
	if optional {
		return t.optional(p)
	}
	if known := t.knownValue(p); known != nil {
		return known
	}
	if fields, isLiteral := fieldsOf(p.root); isLiteral && hasOnlyPlainFields(fields) && len(p.segments) == 1 {
		if value := fieldOf(p.root, p.last().key); value != nil {
			return value
		}
	}
	return p.read()
}

// knownValue returns what a path is sure to have in a request for the kind, or nil.
func (t *translator) knownValue(p path) expr {
	if t.kind.IsStandIn() || p.root.Kind() != ast.IdentKind {
		return nil
	}
	switch p.root.AsIdent() + "." + p.String() {
	case "object.kind", "request.kind.kind":
		return celsyntax.String(t.kind.Kind)
	case "request.kind.group":
		return celsyntax.String(t.kind.Group)
	case "request.resource.resource":
		return celsyntax.String(t.kind.Resource)
	case "object.apiVersion":
		if len(t.kind.Versions) == 1 {
			return celsyntax.String(t.kind.WithVersion(t.version.Name).GroupVersion().String())
		}
	case "object.metadata.namespace":
		// The two are the same in a cluster, and a manifest in a file may have no namespace.
		if t.kind.Scope == kubeschema.Namespaced {
			return requestNamespace()
		}
	}
	return nil
}

func requestNamespace() expr { return celsyntax.Select(celsyntax.Ident("request"), "namespace") }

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
		tested, fallback, hasFallback := asFallback(left)
		switch {
		case hasFallback && isNull(fallback):
			return celsyntax.Not(t.present(tested))
		case isNull(withoutDyn(left)), isLiteral:
			return celsyntax.Bool(!isLiteral)
		case isField && !isIdent(p.root, "variables"), isField && len(p.segments) > 1:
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

// orEmpty makes the read of a list or a map give an empty one where that is absent.
func (t *translator) orEmpty(e expr, facts []expr) expr {
	p, optional := pathOf(e)
	shape := t.typeOf(p).Shape
	if optional || shape != kubeschema.List && shape != kubeschema.Map {
		return e
	}
	t.noteLeniency(p, facts)
	if shape == kubeschema.Map {
		return t.orValue(p, celsyntax.Map())
	}
	return t.orValue(p, celsyntax.List())
}

func (t *translator) foldMethod(e expr, facts []expr) expr {
	target, name, args := e.AsCall().Target(), e.AsCall().FunctionName(), e.AsCall().Args()
	if p, fallback, ok := asFallback(e); ok {
		return t.orValue(p, fallback)
	}
	if len(celsyntax.Bound(e)) > 0 && !strings.HasPrefix(name, "opt") {
		return t.foldLoop(t.orEmpty(target, facts), name, args)
	}
	switch {
	case name == "size" && len(args) == 0:
		return celsyntax.Call("size", t.orEmpty(target, facts))
	case name == "escapeKey" && len(args) == 1 && isIdent(target, "jsonpatch"):
		if key, isText := celsyntax.Text(args[0]); isText {
			return celsyntax.String(strings.NewReplacer("~", "~0", "/", "~1").Replace(key))
		}
	case isTextTest(e):
		if p, optional := pathOf(target); !optional && !t.isFilledIn(p) && len(p.segments) > 0 && t.implies(facts, t.present(p)) {
			return celsyntax.Method(t.orValue(p, celsyntax.String("")), name, args...)
		}
	case name == "indexOf" && len(args) == 1:
		if index := t.foldIndexOf(target, args[0]); index != nil {
			return index
		}
	}
	return e
}

// foldIndexOf returns the index at which a list has one of its own items, or nil.
func (t *translator) foldIndexOf(source, wanted expr) expr {
	item, optional := pathOf(wanted)
	if optional {
		return nil
	}
	// A list of names has an item's name where the list has the item.
	if names, args, isMap := asMethod(source, "map", 2); isMap && len(item.items()) > 0 {
		list, isList := listOf(names)
		owner := item.lastItem()
		if isList && list.equal(owner.parent()) && celsyntax.Same(celsyntax.Substitute(args[1], args[0].AsIdent(), owner.read()), wanted) {
			return owner.last().index
		}
	}
	list, isList := listOf(source)
	if !isList || !item.isItem() {
		return nil
	}
	if list.equal(item.parent()) {
		return item.last().index
	}
	// list.filter(item, item.name == 'a')[0] is the first that has the name.
	filtered, filter, isFilter := asMethod(item.root, "filter", 2)
	if !isFilter || len(item.segments) != 1 || !celsyntax.Same(item.last().index, celsyntax.Int(0)) {
		return nil
	}
	s, isSearch := asMembership(celsyntax.Method(filtered, "exists", filter...))
	if !isSearch || !s.list.equal(list) {
		return nil
	}
	field := path{root: filter[0]}.child(s.field...)
	return celsyntax.Method(celsyntax.Method(list.read(), "map", filter[0], field.read()), "indexOf", s.value)
}

func (t *translator) foldLoop(source expr, name string, args []expr) expr {
	if name == "all" && len(args) == 2 {
		if function, _ := operator(args[1]); function == operators.NotEquals {
			return celsyntax.Not(t.foldLoop(source, "exists", []expr{args[0], celsyntax.Not(args[1])}))
		}
	}
	if name != "exists" || len(args) != 2 {
		return celsyntax.Method(source, name, args...)
	}
	// This holds of a list's items and of a map's keys alike.
	if function, sides := operator(args[1]); function == operators.Equals && celsyntax.Same(sides[0], args[0]) && !celsyntax.UsesAny(sides[1], args[0].AsIdent()) {
		membership := celsyntax.Call(operators.In, sides[1], source)
		if p, ok := t.asPresence(membership); ok {
			return t.present(p)
		}
		return membership
	}
	return celsyntax.Method(source, name, args...)
}
