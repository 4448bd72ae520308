package celpolicy

import (
	"github.com/google/cel-go/common/ast"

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
	if name, ok := asVariable(e); ok {
		if t.lookupNamed(name) != nil {
			return e
		}
		return t.variable(name)
	}
	if isIdent(e, "variables") {
		t.refuse("it reads variables in another way than as variables.NAME", "write it so")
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
	if _, _, hasFallback := asFallback(operand); !optional && !hasFallback {
		t.noteLeniency(p, facts)
	}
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
