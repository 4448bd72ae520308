package celsyntax

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/matchcel"
)

// Select returns from.a['b/c'], which fails if a key is absent.
func Select(from Expr, keys ...string) Expr {
	for _, key := range keys {
		if matchcel.IsField(key) {
			from = nodes().NewSelect(0, from, key)
		} else {
			from = Call(operators.Index, from, String(key))
		}
	}
	return from
}

// OptionalSelect returns from.?a[?'b/c'], which is an empty optional if a key is absent.
func OptionalSelect(from Expr, keys ...string) Expr {
	for _, key := range keys {
		if matchcel.IsField(key) {
			from = Call(operators.OptSelect, from, String(key))
		} else {
			from = Call(operators.OptIndex, from, String(key))
		}
	}
	return from
}

// HasValue returns the test that an optional is not empty.
func HasValue(optional Expr) Expr {
	if Function(optional) == operators.OptSelect {
		operand, key := celenv.Selection(optional)
		if _, isPath := PathOf(operand); isPath && !IsOptionalPath(operand) {
			return Call(operators.Has, Select(operand, key))
		}
	}
	return Method(optional, "hasValue")
}

// IsOptionalPath reports whether a path has .? or [?] in it, and so gives an optional.
func IsOptionalPath(e Expr) bool {
	operand, _ := celenv.Selection(e)
	return operand != nil && (Function(e) == operators.OptSelect || Function(e) == operators.OptIndex || IsOptionalPath(operand))
}

// Path is a variable, and literal keys below it.
type Path struct {
	Variable string
	Keys     []string
}

// PathOf returns the path that an expression such as a.b, a.?b or a['b'] reads. It sees through dyn(a) and a.orValue({}).
func PathOf(e Expr) (Path, bool) {
	switch {
	case e.Kind() == ast.IdentKind:
		return Path{Variable: e.AsIdent()}, true
	case Function(e) == "dyn" && len(Args(e)) == 1:
		return PathOf(Args(e)[0])
	case Function(e) == "orValue" && Target(e) != nil && len(Args(e)) == 1 && Format(Args(e)[0]) == "{}":
		return PathOf(Target(e))
	}
	operand, key := celenv.Selection(e)
	if key == "" {
		return Path{}, false
	}
	parent, ok := PathOf(operand)
	return parent.Join(key), ok
}

// Join returns the path with more keys.
func (p Path) Join(keys ...string) Path {
	return Path{Variable: p.Variable, Keys: slices.Concat(p.Keys, keys)}
}

// Contains reports whether another path is this one, or is below it.
func (p Path) Contains(other Path) bool {
	return p.Variable == other.Variable && len(p.Keys) <= len(other.Keys) && slices.Equal(p.Keys, other.Keys[:len(p.Keys)])
}

// Paths returns the longest paths that an expression reads.
func Paths(e Expr) []Path {
	if path, ok := PathOf(e); ok {
		return []Path{path}
	}
	var paths []Path
	for _, child := range Children(e) {
		paths = append(paths, Paths(child)...)
	}
	return paths
}

// Presence returns the path that a test asks for, if it holds just when that is present. It knows has(a.b),
// a.?b.hasValue(), 'b' in a and a.exists(k, k == 'b'), also after tests that the parents are present.
// The last two could be about a list, so the caller must know a to be a map.
func Presence(test Expr) (Path, bool) {
	args := Args(test)
	switch {
	case Function(test) == operators.LogicalAnd:
		parent, parentKnown := Presence(args[0])
		path, known := Presence(args[1])
		return path, parentKnown && known && parent.Contains(path)
	case Function(test) == operators.Has && len(args) == 1:
		return PathOf(args[0])
	case Function(test) == "hasValue" && Target(test) != nil:
		return PathOf(Target(test))
	case Function(test) == operators.In:
		return presenceOfKey(args[1], args[0])
	case Function(test) == operators.Exists && len(Bound(test)) == 1 && Function(args[1]) == operators.Equals && Same(Args(args[1])[0], args[0]):
		return presenceOfKey(Target(test), Args(args[1])[1])
	default:
		return Path{}, false
	}
}

func presenceOfKey(in, key Expr) (Path, bool) {
	parent, known := PathOf(in)
	text, isText := Text(key)
	return parent.Join(text), known && isText
}

// Absence is Presence for a test that holds just when the path is absent.
func Absence(test Expr) (Path, bool) {
	var opposites []Expr
	for _, alternative := range Operands(operators.LogicalOr, test) {
		opposites = append(opposites, Not(alternative))
	}
	return Presence(And(opposites...))
}
