package celpolicy

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

type expr = celsyntax.Expr

// operator returns the name and the arguments of an operator or of a function that is not a method.
func operator(e expr) (name string, args []expr) {
	if celsyntax.Target(e) != nil {
		return "", nil
	}
	return celsyntax.Function(e), celsyntax.Args(e)
}

func asCall(e expr, function string, count int) (args []expr, ok bool) {
	name, args := operator(e)
	return args, name == function && len(args) == count
}

func asMethod(e expr, function string, count int) (target expr, args []expr, ok bool) {
	target, args = celsyntax.Target(e), celsyntax.Args(e)
	return target, args, target != nil && celsyntax.Function(e) == function && len(args) == count
}

// asVariable recognises variables.name.
func asVariable(e expr) (name string, ok bool) {
	return e.AsSelect().FieldName(), e.Kind() == ast.SelectKind && isIdent(e.AsSelect().Operand(), "variables")
}

func isIdent(e expr, name string) bool { return e.Kind() == ast.IdentKind && e.AsIdent() == name }

func withoutDyn(e expr) expr {
	for {
		args, isDyn := asCall(e, "dyn", 1)
		if !isDyn {
			return e
		}
		e = args[0]
	}
}

func integer(e expr) (int64, bool) {
	number, ok := e.AsLiteral().(types.Int)
	return int64(number), ok
}

func isNull(e expr) bool { return e.Kind() == ast.LiteralKind && e.AsLiteral() == types.NullValue }

// isScalar reports whether an expression is a string, integer or boolean literal.
func isScalar(e expr) bool { return zeroOf(e) != nil }

// zeroOf returns the zero value for such a literal, and nil for any other expression.
func zeroOf(e expr) expr {
	switch e.AsLiteral().(type) {
	case types.String:
		return celsyntax.String("")
	case types.Int:
		return celsyntax.Int(0)
	case types.Bool:
		return celsyntax.Bool(false)
	}
	return nil
}

// itemsOf returns a copy of the items of a list literal, if none is optional.
func itemsOf(e expr) ([]expr, bool) {
	return slices.Clone(e.AsList().Elements()), e.Kind() == ast.ListKind && len(e.AsList().OptionalIndices()) == 0
}

// fieldsOf returns the entries of a map literal, or the fields of one such as Object{…}.
func fieldsOf(e expr) ([]celsyntax.Entry, bool) {
	if e.Kind() != ast.StructKind {
		return celsyntax.Entries(e), e.Kind() == ast.MapKind
	}
	var entries []celsyntax.Entry
	for _, entry := range e.AsStruct().Fields() {
		f := entry.AsStructField()
		entries = append(entries, celsyntax.Entry{Key: celsyntax.String(f.Name()), Value: f.Value(), Optional: f.IsOptional()})
	}
	return entries, true
}

func hasOnlyPlainFields(fields []celsyntax.Entry) bool {
	return !slices.ContainsFunc(fields, func(f celsyntax.Entry) bool { return f.Optional || !isScalar(f.Key) })
}

// fieldOf returns what a literal spells out below some keys, or nil.
func fieldOf(e expr, keys ...string) expr {
	for _, key := range keys {
		fields, _ := fieldsOf(withoutDyn(e))
		at := slices.IndexFunc(fields, func(f celsyntax.Entry) bool { return celsyntax.Same(f.Key, celsyntax.String(key)) })
		if at < 0 {
			return nil
		}
		e = withoutDyn(fields[at].Value)
	}
	return e
}

func isEmptyList(e expr) bool {
	items, ok := itemsOf(withoutDyn(e))
	return ok && len(items) == 0
}

func isEmptyMap(e expr) bool {
	fields, ok := fieldsOf(withoutDyn(e))
	return ok && len(fields) == 0
}

// mapOperands returns an expression with what change makes of each one directly within it.
func mapOperands(e expr, change func(expr) expr) expr {
	children := celsyntax.Children(e)
	for i, child := range children {
		children[i] = change(child)
	}
	return celsyntax.WithChildren(e, children)
}

// contains reports whether an expression or any part of it passes a test.
func contains(e expr, test func(expr) bool) bool {
	return test(e) || slices.ContainsFunc(celsyntax.Children(e), func(child expr) bool { return contains(child, test) })
}

// size returns the number of nodes in an expression, or a little more than celsyntax.MaxSize.
func size(e expr) int {
	count := 0
	contains(e, func(expr) bool {
		count++
		return count > celsyntax.MaxSize
	})
	return count
}

// shorten shows an expression in a message.
func shorten(e expr) string {
	const most = 60
	shown := []rune(celsyntax.Format(e))
	if len(shown) > most {
		return "`" + string(shown[:most]) + "…`"
	}
	return "`" + string(shown) + "`"
}

func null() expr { return celsyntax.Literal(jsontree.NewNull()) }
