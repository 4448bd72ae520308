// Package celsyntax builds, reads and prints CEL as plain syntax trees. No macro is expanded,
// so has(a.b) and list.exists(x, test) are ordinary calls, and a tree prints as it was written.
// Trees are never changed, and so may share their parts.
package celsyntax

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/parser"
)

// Expr is a syntax tree.
type Expr = ast.Expr

// nodes makes the nodes of trees. Their IDs serve only a type checker, so all are zero.
func nodes() ast.ExprFactory { return ast.NewExprFactory() }

// plainParser has the default limits on size and depth, as the API server's does.
var plainParser = sync.OnceValues(func() (*parser.Parser, error) {
	return parser.NewParser(parser.EnableOptionalSyntax(true), parser.EnableIdentEscapeSyntax(true))
})

// Parse reads an expression.
func Parse(text string) (Expr, error) {
	p, err := plainParser()
	if err != nil {
		return nil, err
	}
	tree, problems := p.Parse(common.NewTextSource(text))
	if all := problems.GetErrors(); len(all) > 0 {
		return nil, errors.New(all[0].Message)
	}
	return tree.Expr(), nil
}

// Fill returns a template, which has _1 for the first argument and so on, with the arguments
// in their places. The template must be a constant of the program, and never a user's text.
func Fill(template string, args ...Expr) Expr {
	tree, err := Parse(template)
	if err != nil {
		panic("celsyntax: bad template " + template + ": " + err.Error())
	}
	return Rewrite(tree, func(e Expr) Expr {
		digits, isPlaceholder := strings.CutPrefix(e.AsIdent(), "_")
		if n, err := strconv.Atoi(digits); isPlaceholder && err == nil {
			return args[n-1]
		}
		return e
	})
}

// Format returns an expression on one line. Strings have single quotes where they can,
// since a rule's YAML puts double quotes around the whole.
func Format(e Expr) string {
	text, err := parser.Unparse(requote(e), nil, parser.WrapOnColumn(math.MaxInt))
	if err != nil {
		panic("celsyntax: " + err.Error())
	}
	return text
}

// requote turns strings into identifiers that look like them. The unparser
// knows only double quotes, but it prints an identifier as it is.
func requote(e Expr) Expr {
	if text, ok := Text(e); ok {
		return Ident(quote(text))
	}
	children := Children(e)
	for i, child := range children {
		// The field of a.?b is a string in the tree, and must stay one.
		if Function(e) != operators.OptSelect || i == 0 {
			children[i] = requote(child)
		}
	}
	return WithChildren(e, children)
}

func quote(text string) string {
	quoted := strconv.Quote(text)
	switch {
	case strings.Contains(text, "'"):
		return quoted
	case strings.Contains(text, `\`) && strconv.CanBackquote(text) && !strings.Contains(text, "\t"):
		return "r'" + text + "'"
	default:
		return "'" + strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`) + "'"
	}
}

// Same reports whether two expressions are written alike.
func Same(a, b Expr) bool {
	if a == b {
		return true
	}
	if a.Kind() != b.Kind() {
		return false
	}
	// Paths and calls are compared so often that it pays not to print them.
	switch a.Kind() {
	case ast.IdentKind:
		return a.AsIdent() == b.AsIdent()
	case ast.SelectKind:
		return a.AsSelect().FieldName() == b.AsSelect().FieldName() && Same(a.AsSelect().Operand(), b.AsSelect().Operand())
	case ast.CallKind:
		isAlike := Function(a) == Function(b) && (Target(a) == nil) == (Target(b) == nil)
		isChain := Function(a) == operators.LogicalAnd || Function(a) == operators.LogicalOr
		if isAlike && isChain {
			return slices.EqualFunc(Operands(Function(a), a), Operands(Function(b), b), Same)
		}
		return isAlike && slices.EqualFunc(Children(a), Children(b), Same)
	default:
		return Format(a) == Format(b)
	}
}

// Ident returns a variable.
func Ident(name string) Expr { return nodes().NewIdent(0, name) }

// Call returns a call of a function or, with a name from package operators, an operation.
func Call(function string, args ...Expr) Expr { return nodes().NewCall(0, function, args...) }

// Method returns target.function(args).
func Method(target Expr, function string, args ...Expr) Expr {
	return nodes().NewMemberCall(0, function, target, args...)
}

// Function returns the name of the function, method or operator that an expression calls, or "".
func Function(e Expr) string { return e.AsCall().FunctionName() }

// Args returns the arguments of a call, without its target.
func Args(e Expr) []Expr { return e.AsCall().Args() }

// Target returns what a method is called on, or nil.
func Target(e Expr) Expr {
	if !e.AsCall().IsMemberFunction() {
		return nil
	}
	return e.AsCall().Target()
}
