package export

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/parser"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// nativeNames are the variables that a translated expression can use.
var nativeNames = []string{celenv.Object, celenv.OldObject, celenv.Request, celenv.NamespaceObject, celenv.Self, celenv.RuleVariables}

// nativeEnv is the environment in which an API server compiles a policy. Objects have no types there.
var nativeEnv = sync.OnceValues(func() (*cel.Env, error) {
	options := []cel.EnvOption{cel.Variable(paramsName, cel.DynType)}
	for _, name := range nativeNames {
		options = append(options, cel.Variable(name, cel.DynType))
	}
	return environment.MustBaseEnvSet(celenv.Compatibility).NewExpressionsEnv().Extend(options...)
})

// translate returns one of the rule's expressions as the API server must be given it.
func (c *compiler) translate(e *celenv.Expression, at jsontree.Pointer) expr {
	// The checks ask for a computed value many times.
	if text, done := c.step.translations[e]; done {
		return text
	}
	c.step.mayFail = c.step.mayFail || !c.isTotal(e)
	c.step.translations[e] = c.portable(e, at)
	return c.step.translations[e]
}

// portable is translate for an expression that need not belong to a step.
func (c *compiler) portable(e *celenv.Expression, at jsontree.Pointer) expr {
	c.checkPortable(e, at)
	if c.problems != nil {
		return "null"
	}
	text, err := c.rewrite(e, at)
	if err != nil {
		c.refuse(at, "the API server would not compile this: %v", err)
		return "null"
	}
	return text
}

func (c *compiler) checkPortable(e *celenv.Expression, at jsontree.Pointer) {
	if e.Uses(celenv.Pod) && !c.plan.Kind.Builtin {
		c.refuse(at, "a policy has no pod for a custom kind; read its template through object")
	}
	c.checkFunctions(e, at)
	checked := e.Checked.NativeRep()
	ast.PreOrderVisit(checked.Expr(), ast.NewExprVisitor(func(node ast.Expr) {
		if strings.HasPrefix(node.AsCall().FunctionName(), celenv.OwnFunctions) {
			c.checkImageCall(e, node.AsCall(), at)
		}
		if node.Kind() != ast.ComprehensionKind {
			return
		}
		loop := node.AsComprehension()
		for _, name := range []string{loop.IterVar(), loop.IterVar2()} {
			if name == celenv.Pod || name == paramsName && c.rule.Lookups != nil || slices.Contains(nativeNames, name) {
				c.refuse(at, "a loop's variable cannot be called %s in a policy", name)
			}
		}
		over := checked.GetType(loop.IterRange().ID()).Kind()
		if checked.GetType(node.ID()).Kind() == types.ListKind && over != types.ListKind {
			c.refuse(at, "this makes a list from what may be a map, whose keys the API server visits in random order; "+
				"if x is a list, write ([] + x) or give the CRD with --crd")
		}
	}))
	c.checkVariablesAreNamed(e, at)
}

func (c *compiler) rewrite(e *celenv.Expression, at jsontree.Pointer) (expr, error) {
	tree, err := parse(expr(e.Source))
	if err != nil {
		return "", err
	}
	r := &rewriter{compiler: c, at: at, selectedFrom: map[int64]bool{}}
	ast.PreOrderVisit(tree, ast.NewExprVisitor(func(node ast.Expr) {
		if operand, _ := celenv.Selection(node); operand != nil {
			r.selectedFrom[operand.ID()] = true
		}
	}))
	ast.PostOrderVisit(tree, ast.NewExprVisitor(r.rewrite))
	text := r.text(tree)
	if r.err != nil {
		return "", r.err
	}
	env, err := nativeEnv()
	if err != nil {
		return "", err
	}
	native, issues := env.Compile(string(text))
	if issues.Err() != nil {
		return "", errors.New(issues.Errors()[0].Message)
	}
	// The API server must be able to see that a match condition is a boolean.
	if e == c.plan.When && native.OutputType() != types.BoolType {
		return code("bool($1)", text), nil
	}
	return text, nil
}

// rewriter replaces the parts of an expression that the API server would read in another way.
type rewriter struct {
	*compiler
	at jsontree.Pointer
	// selectedFrom has the nodes that a selection follows.
	selectedFrom map[int64]bool
	err          error
}

func (r *rewriter) text(node ast.Expr) expr {
	text, err := parser.Unparse(node, nil)
	if err != nil {
		r.err = err
	}
	return code("$1", expr(text))
}

func (r *rewriter) replace(node ast.Expr, text expr) {
	replacement, err := parse(text)
	if err != nil {
		r.err = err
		return
	}
	node.SetKindCase(replacement)
}

func (r *rewriter) rewrite(node ast.Expr) {
	_, key := celenv.Selection(node)
	switch call := node.AsCall(); {
	case node.Kind() == ast.IdentKind:
		r.replace(node, r.variable(strings.TrimPrefix(node.AsIdent(), ".")))
	case r.variableIn(node) >= 0:
		r.replace(node, r.ruleVariable(r.variableIn(node)))
	case call.IsMemberFunction() && call.Target().AsIdent()+"." == celenv.OwnFunctions:
		r.replace(node, r.imageCall(call.FunctionName(), r.text(call.Args()[0]), call.Args()[1:]))
	case call.FunctionName() == operators.Has && r.nulls.Has(call.Args()[0].AsSelect().FieldName()):
		selection := call.Args()[0].AsSelect()
		r.replace(node, r.named(code("dyn($1)", r.text(selection.Operand()))).get(selection.FieldName()).has())
	case call.FunctionName() == "quantity" && call.Args()[0].Kind() != ast.LiteralKind:
		// A rule's quantity() also takes a number.
		r.replace(node, asQuantity(r.text(call.Args()[0])))
	case inOptionalChain(node) && !r.selectedFrom[node.ID()] && r.nulls.Has(key):
		r.replace(node, code("$1.optFlatMap(v, dyn(v) == null ? optional.none() : optional.of(v))", r.text(node)))
	case node.Kind() == ast.ListKind:
		list := node.AsList()
		r.loosen(list.Elements(), func(i int) bool { return list.IsOptional(int32(i)) })
	case node.Kind() == ast.MapKind:
		var keys, values []ast.Expr
		entries := node.AsMap().Entries()
		for _, entry := range entries {
			keys, values = append(keys, entry.AsMapEntry().Key()), append(values, entry.AsMapEntry().Value())
		}
		r.loosen(keys, func(int) bool { return false })
		r.loosen(values, func(i int) bool { return entries[i].AsMapEntry().IsOptional() })
	}
}

func (r *rewriter) variable(name string) expr {
	switch {
	case name == celenv.Self:
		return r.self
	case name == celenv.Pod:
		return r.object().get(r.plan.Kind.PodPath...).or("null")
	case name == celenv.NamespaceObject && r.plan.Kind.GroupKind == kubeschema.NamespaceKind:
		return celenv.Object
	default:
		return expr(name)
	}
}

// inOptionalChain reports whether a selection gives an optional, as both do in a.?b.c.
func inOptionalChain(node ast.Expr) bool {
	operand, _ := celenv.Selection(node)
	name := node.AsCall().FunctionName()
	return operand != nil && (name == operators.OptSelect || name == operators.OptIndex || inOptionalChain(operand))
}

// loosen makes the parts of a literal all dyn. They must be of one type, and those that come from the object are dyn now.
func (r *rewriter) loosen(parts []ast.Expr, isOptional func(int) bool) {
	if len(parts) < 2 || !slices.ContainsFunc(parts, func(part ast.Expr) bool { return part.Kind() != ast.LiteralKind }) {
		return
	}
	for i, part := range parts {
		template := "dyn($1)"
		if isOptional(i) {
			template = "$1.optMap(v, dyn(v))"
		}
		r.replace(part, code(template, r.text(part)))
	}
}
