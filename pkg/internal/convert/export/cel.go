package export

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/parser"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/matchcel"
)

// expr is CEL that can stand anywhere in other CEL. It is built with more
// parentheses than it needs, which format takes out.
type expr string

const (
	yes       expr = "true"
	no        expr = "false"
	emptyList expr = "[]"
	emptyText expr = `""`
)

// code fills in a template, which has $1 for the first argument, and so on.
func code(template string, args ...expr) expr {
	var pairs []string
	for i, arg := range args {
		pairs = append(pairs, "$"+strconv.Itoa(i+1), string(arg))
	}
	return expr("(" + strings.NewReplacer(pairs...).Replace(template) + ")")
}

func quote(text string) expr { return expr(strconv.Quote(text)) }

func number(n int) expr { return expr(strconv.Itoa(n)) }

func join(parts []expr, separator string) expr {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = string(part)
	}
	return expr(strings.Join(texts, separator))
}

func and(tests ...expr) expr { return combine(tests, " && ", yes, no) }

func or(tests ...expr) expr { return combine(tests, " || ", no, yes) }

// combine leaves out the tests that cannot change the result.
func combine(tests []expr, operator string, neutral, decisive expr) expr {
	var kept []expr
	for _, test := range tests {
		if test == decisive {
			return decisive
		}
		if test != neutral && !slices.Contains(kept, test) {
			kept = append(kept, test)
		}
	}
	switch len(kept) {
	case 0:
		return neutral
	case 1:
		return kept[0]
	default:
		return "(" + join(kept, operator) + ")"
	}
}

func not(test expr) expr { return choose(test, no, yes) }

func choose(test, then, otherwise expr) expr {
	switch {
	case test == yes:
		return then
	case test == no:
		return otherwise
	case then == no && otherwise == yes:
		return code("!$1", test)
	default:
		return code("$1 ? $2 : $3", test, then, otherwise)
	}
}

func equal(a, b expr) expr {
	if a == b {
		return yes
	}
	return code("$1 == $2", a, b)
}

// exists tests whether any item of a list passes a test, in which it has the given name.
func exists(list, name, test expr) expr {
	if list == emptyList || test == no {
		return no
	}
	return code("$1.exists($2, $3)", list, name, test)
}

// must is true if the test holds, and otherwise fails the mutation. CEL cannot raise an
// error, so this looks the reason up in an empty map: the message is "no such key: REASON".
func must(test expr, reason string) expr {
	return or(test, code("{}[$1]", quote(reason)))
}

// allOf joins tests that come from package matchcel.
func allOf(tests []string) expr {
	parts := make([]expr, len(tests))
	for i, test := range tests {
		parts[i] = "(" + expr(test) + ")"
	}
	return and(parts...)
}

func listOf(texts []string) expr { return expr(matchcel.List(texts)) }

// parse expands no macros, so that a tree is printed as it was written.
func parse(text expr) (ast.Expr, error) { return celsyntax.Parse(string(text)) }

const lineWidth = 90

// format returns an expression as a policy shows it. Lines after the first are indented.
func format(text expr) (string, error) {
	tree, err := parse(text)
	if err != nil {
		return "", err
	}
	ast.PostOrderVisit(tree, ast.NewExprVisitor(simplifyNegation))
	printed, err := parser.Unparse(tree, nil, parser.WrapOnColumn(lineWidth), parser.WrapAfterColumnLimit(false),
		parser.WrapOnOperators(operators.LogicalAnd, operators.LogicalOr, operators.Conditional))
	printed = textOrPatch.ReplaceAllStringFunc(printed, func(found string) string {
		if found[0] == '"' {
			return found
		}
		return ",\nJSONPatch{"
	})
	return strings.ReplaceAll(printed, "\n", "\n    "), err
}

// textOrPatch finds the patch at the end of a loop, where the unparser cannot break a line. It matches strings so as to pass over them.
var textOrPatch = regexp.MustCompile(`"([^"\\]|\\.)*"|, JSONPatch\{`)

// simplifyNegation turns !!a into a, and !(a == b) into a != b.
func simplifyNegation(e ast.Expr) {
	if e.AsCall().FunctionName() != operators.LogicalNot {
		return
	}
	switch operand := e.AsCall().Args()[0].AsCall(); operand.FunctionName() {
	case operators.LogicalNot:
		e.SetKindCase(operand.Args()[0])
	case operators.Equals:
		e.SetKindCase(ast.NewExprFactory().NewCall(e.ID(), operators.NotEquals, operand.Args()...))
	}
}
