package export

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/parser"
)

// plainParser has no macros, so that they stay calls and print as they were written.
var plainParser = sync.OnceValues(func() (*parser.Parser, error) {
	return parser.NewParser(parser.EnableOptionalSyntax(true), parser.MaxRecursionDepth(2000))
})

func parse(source string) (ast.Expr, error) {
	p, err := plainParser()
	if err != nil {
		return nil, err
	}
	tree, issues := p.Parse(common.NewTextSource(source))
	if problems := issues.GetErrors(); len(problems) > 0 {
		return nil, errors.New(problems[0].Message)
	}
	return tree.Expr(), nil
}

// format lays an expression out for reading.
func format(v value) (string, error) {
	tree, err := parse(v.text)
	if err != nil {
		return "", err
	}
	return printer{}.print(tree), nil
}

// printer turns a syntax tree into text. CEL's own cannot indent.
type printer struct {
	// rewrite, if set, is given each node with its text, and returns the text to use.
	rewrite func(e ast.Expr, text string) string
}

func (p printer) print(e ast.Expr) string {
	var text string
	switch e.Kind() {
	case ast.IdentKind:
		text = e.AsIdent()
	case ast.LiteralKind:
		text = constant(e.AsLiteral())
	case ast.SelectKind:
		text = p.operand(e.AsSelect().Operand(), tightest) + "." + e.AsSelect().FieldName()
	case ast.CallKind:
		text = p.call(e.AsCall())
	default:
		text = p.aggregate(e)
	}
	if p.rewrite != nil {
		return p.rewrite(e, text)
	}
	return text
}

func constant(v ref.Val) string {
	switch v := v.(type) {
	case types.String:
		return strconv.Quote(string(v))
	case types.Bytes:
		var text strings.Builder
		for _, b := range v {
			fmt.Fprintf(&text, `\x%02x`, b)
		}
		return `b"` + text.String() + `"`
	case types.Uint:
		return fmt.Sprintf("%du", v)
	case types.Double:
		text := strconv.FormatFloat(float64(v), 'g', -1, 64)
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return text
	case types.Null:
		return "null"
	default:
		return fmt.Sprint(v)
	}
}

func (p printer) aggregate(e ast.Expr) string {
	var parts []string
	mark := map[bool]string{true: "?"}
	switch e.Kind() {
	case ast.ListKind:
		for i, item := range e.AsList().Elements() {
			parts = append(parts, mark[e.AsList().IsOptional(int32(i))]+p.print(item))
		}
		return enclose("[", parts, "]")
	case ast.MapKind:
		for _, each := range e.AsMap().Entries() {
			entry := each.AsMapEntry()
			parts = append(parts, mark[entry.IsOptional()]+p.operand(entry.Key(), tightest)+": "+p.print(entry.Value()))
		}
		return enclose("{", parts, "}")
	default:
		for _, each := range e.AsStruct().Fields() {
			field := each.AsStructField()
			parts = append(parts, mark[field.IsOptional()]+field.Name()+": "+p.print(field.Value()))
		}
		return enclose(e.AsStruct().TypeName()+"{", parts, "}")
	}
}

// tightest is the precedence of a selection or an index. Looser ones are higher.
const tightest = 1

func (p printer) operand(e ast.Expr, loosest int) string {
	text := p.print(e)
	if e.Kind() == ast.CallKind && operators.Precedence(e.AsCall().FunctionName()) > loosest || loosest == tightest && text[0] == '-' {
		return enclose("(", []string{text}, ")")
	}
	return text
}

func (p printer) call(call ast.CallExpr) string {
	name, args := call.FunctionName(), call.Args()
	precedence := operators.Precedence(name)
	switch name {
	case operators.Conditional:
		return lines(p.operand(args[0], precedence-1), "? "+indent(p.operand(args[1], precedence-1)), ": "+p.print(args[2]))
	case operators.Index:
		return p.operand(args[0], tightest) + "[" + p.print(args[1]) + "]"
	case operators.OptIndex:
		return p.operand(args[0], tightest) + "[?" + p.print(args[1]) + "]"
	case operators.OptSelect:
		return fmt.Sprintf("%s.?%s", p.operand(args[0], tightest), args[1].AsLiteral())
	case operators.LogicalNot:
		return p.negation(args[0])
	case operators.Negate:
		return "-" + p.operand(args[0], tightest)
	}
	if symbol, ok := operators.FindReverseBinaryOperator(name); ok {
		return p.binary(symbol, precedence, args)
	}
	if call.IsMemberFunction() {
		name = p.operand(call.Target(), tightest) + "." + name
	}
	name += "("
	for ; len(args) > 1 && args[0].Kind() == ast.IdentKind; args = args[1:] {
		name += p.print(args[0]) + ", "
	}
	parts := make([]string, len(args))
	for i, arg := range args {
		parts[i] = p.print(arg)
	}
	if call.FunctionName() == "dyn" && len(parts) == 1 && operators.Precedence(args[0].AsCall().FunctionName()) <= tightest {
		return name + parts[0] + ")"
	}
	return enclose(name, parts, ")")
}

func (p printer) negation(e ast.Expr) string {
	if call := e.AsCall(); call.FunctionName() == operators.Equals {
		return p.binary("!=", operators.Precedence(operators.NotEquals), call.Args())
	}
	return "!" + p.operand(e, tightest)
}

func (p printer) binary(symbol string, precedence int, args []ast.Expr) string {
	left := p.operand(args[0], precedence)
	if symbol == "&&" || symbol == "||" {
		return lines(left, symbol+" "+p.operand(args[1], precedence))
	}
	right := symbol + " " + p.operand(args[1], precedence-1)
	if fits(left, right) {
		return left + " " + right
	}
	return left + indent("\n"+right)
}

func fits(parts ...string) bool {
	const width = 88
	line := strings.Join(parts, " ")
	return len(line) <= width && !strings.Contains(line, "\n")
}

func lines(parts ...string) string {
	if fits(parts...) {
		return strings.Join(parts, " ")
	}
	return strings.Join(parts, "\n")
}

func indent(text string) string { return strings.ReplaceAll(text, "\n", "\n  ") }

func enclose(open string, parts []string, closing string) string {
	lastLine := open[strings.LastIndex(open, "\n")+1:]
	brief := len(parts) == 0 || len(parts) == 1 && len(parts[0]) < 16 && fits(parts...)
	if brief || fits(slices.Concat([]string{lastLine}, parts)...) {
		return open + strings.Join(parts, ", ") + closing
	}
	return strings.TrimSuffix(open, " ") + indent("\n"+strings.Join(parts, ",\n")) + "\n" + closing
}
