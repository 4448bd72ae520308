package celenv

import (
	"regexp/syntax"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/parser"
)

// The functions of cel-go's regex library. Each takes a text, and then a pattern.
const (
	regexNamespace  = "regex"
	regexExtract    = regexNamespace + ".extract"
	regexExtractAll = regexNamespace + ".extractAll"
	regexReplace    = regexNamespace + ".replace"
)

// patternValidator refuses a literal pattern that is not valid, as CEL does for matches.
type patternValidator struct{}

func (patternValidator) Name() string { return "kubegraft.validator.regex" }

func (patternValidator) Validate(_ *cel.Env, _ cel.ValidatorConfig, tree *ast.AST, issues *cel.Issues) {
	for _, node := range ast.MatchDescendants(ast.NavigateAST(tree), ast.KindMatcher(ast.CallKind)) {
		call := node.AsCall()
		if !slices.Contains([]string{regexExtract, regexExtractAll, regexReplace}, call.FunctionName()) {
			continue
		}
		pattern := call.Args()[1]
		if _, err := syntax.Parse(textOf(pattern.AsLiteral()), syntax.Perl); err != nil {
			issues.ReportErrorAtID(pattern.ID(), "%v", err)
		}
	}
}

// letLoopsShadowRegex keeps the meaning that patterns.map(regex, regex.replace('a', 'b')) has in
// the API server, where it calls a method of the loop's variable. CEL would prefer the function
// regex.replace, so the macros that declare variables write dyn(regex).replace instead.
func letLoopsShadowRegex(native *cel.Env) cel.EnvOption {
	var macros []cel.Macro
	for _, macro := range native.Macros() {
		if !macro.IsReceiverStyle() {
			continue
		}
		expand := func(factory parser.ExprHelper, target ast.Expr, args []ast.Expr) (ast.Expr, *cel.Error) {
			if slices.ContainsFunc(args, isRegexName) {
				for _, arg := range args {
					callRegexAsVariable(factory, arg)
				}
			}
			return macro.Expander()(factory, target, args)
		}
		macros = append(macros, cel.ReceiverMacro(macro.Function(), macro.ArgCount(), expand))
	}
	return cel.Macros(macros...)
}

func isRegexName(e ast.Expr) bool { return e.AsIdent() == regexNamespace }

func callRegexAsVariable(factory parser.ExprHelper, body ast.Expr) {
	ast.PostOrderVisit(body, ast.NewExprVisitor(func(node ast.Expr) {
		call := node.AsCall()
		if call.FunctionName() == "replace" && call.IsMemberFunction() && isRegexName(call.Target()) {
			call.Target().SetKindCase(factory.NewCall(overloads.TypeConvertDyn, factory.NewIdent(regexNamespace)))
		}
	}))
}
