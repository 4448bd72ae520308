package celsyntax

import (
	"slices"
	"strconv"

	"github.com/google/cel-go/common/ast"
)

// Children returns the expressions directly within one, in the order that they are written.
func Children(e Expr) []Expr {
	var children []Expr
	switch e.Kind() {
	case ast.SelectKind:
		children = append(children, e.AsSelect().Operand())
	case ast.CallKind:
		if target := Target(e); target != nil {
			children = append(children, target)
		}
		children = append(children, Args(e)...)
	case ast.ListKind:
		children = append(children, e.AsList().Elements()...)
	case ast.MapKind:
		for _, entry := range Entries(e) {
			children = append(children, entry.Key, entry.Value)
		}
	case ast.StructKind:
		for _, field := range e.AsStruct().Fields() {
			children = append(children, field.AsStructField().Value())
		}
	}
	return children
}

// WithChildren returns an expression with others in the places of its Children.
func WithChildren(e Expr, children []Expr) Expr {
	switch e.Kind() {
	case ast.SelectKind:
		return nodes().NewSelect(0, children[0], e.AsSelect().FieldName())
	case ast.CallKind:
		if Target(e) != nil {
			return Method(children[0], Function(e), children[1:]...)
		}
		return Call(Function(e), children...)
	case ast.ListKind:
		return nodes().NewList(0, children, e.AsList().OptionalIndices())
	case ast.MapKind:
		entries := Entries(e)
		for i := range entries {
			entries[i].Key, entries[i].Value = children[2*i], children[2*i+1]
		}
		return Map(entries...)
	case ast.StructKind:
		fields := make([]ast.EntryExpr, len(children))
		for i, old := range e.AsStruct().Fields() {
			fields[i] = nodes().NewStructField(0, old.AsStructField().Name(), children[i], old.AsStructField().IsOptional())
		}
		return nodes().NewStruct(0, e.AsStruct().TypeName(), fields)
	default:
		return e
	}
}

// Rewrite puts change's result in the place of each part of an expression, the innermost first.
func Rewrite(e Expr, change func(Expr) Expr) Expr {
	children := Children(e)
	for i, child := range children {
		children[i] = Rewrite(child, change)
	}
	return change(WithChildren(e, children))
}

// Substitute puts a value in the place of a variable, except within a macro that has a variable of that name.
// The caller sees to it that no macro in e has a variable which the value uses.
func Substitute(e Expr, name string, value Expr) Expr {
	if e.Kind() == ast.IdentKind && e.AsIdent() == name {
		return value
	}
	hidden := slices.Contains(Bound(e), name)
	children := Children(e)
	for i, child := range children {
		if !hidden || isOutsideScope(e, i) {
			children[i] = Substitute(child, name, value)
		}
	}
	return WithChildren(e, children)
}

// Bound returns the variables that a call of a macro declares, such as x in list.map(x, x.name).
func Bound(e Expr) []string {
	args := Args(e)
	if Target(e) == nil || len(args) < 2 {
		return nil
	}
	switch Function(e) {
	case "map", "filter", "optMap", "optFlatMap", "sortBy", "bind":
		return []string{args[0].AsIdent()}
	case "all", "exists", "exists_one", "existsOne", "transformList", "transformMap", "transformMapEntry":
		if len(args) == 2 {
			return []string{args[0].AsIdent()}
		}
		return []string{args[0].AsIdent(), args[1].AsIdent()}
	default:
		return nil
	}
}

// isOutsideScope reports whether a child of a macro cannot see the macro's variables.
// That is so for the list, and for the value in cel.bind(name, value, expression).
func isOutsideScope(macro Expr, child int) bool {
	return child == 0 || Function(macro) == "bind" && child == 2
}

// UsesAny reports whether an expression mentions any of some variables.
func UsesAny(e Expr, names ...string) bool {
	if e.Kind() == ast.IdentKind {
		return slices.Contains(names, e.AsIdent())
	}
	return slices.ContainsFunc(Children(e), func(child Expr) bool { return UsesAny(child, names...) })
}

// UnusedName returns a name like the wanted one that none of some expressions mentions.
func UnusedName(wanted string, expressions ...Expr) string {
	name := wanted
	for n := 2; UsesAny(List(expressions...), name); n++ {
		name = wanted + strconv.Itoa(n)
	}
	return name
}

// MaxSize is the most nodes that a translation should give an expression. Each use of a value repeats
// its tree, so a short source could otherwise make one that takes for ever to print.
const MaxSize = 5000

// bytesPerNode is how much of a string counts as one more node.
const bytesPerNode = 8

// IsTooLarge reports whether an expression has more than MaxSize nodes. It looks at no more than that.
func IsTooLarge(e Expr) bool {
	pending := []Expr{e}
	for size := 0; len(pending) > 0; {
		last := len(pending) - 1
		text, _ := Text(pending[last])
		size += 1 + len(text)/bytesPerNode
		if size > MaxSize {
			return true
		}
		pending = append(pending[:last], Children(pending[last])...)
	}
	return false
}
