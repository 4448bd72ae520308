package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// translate returns a rule's expression as the API server must be given it,
// where objects have no types and a null entry is there to be seen.
func (c *compiler) translate(e *celenv.Expression, at jsontree.Pointer) value {
	tree, err := parse(e.Source)
	if err != nil {
		c.refuse(at, "the API server cannot parse this: %v", err)
		return named("null")
	}
	c.checkPortable(e, at)
	t := translation{nulls: c.nulls, chained: map[int64]bool{}, wrappers: map[int64]string{}}
	ast.PreOrderVisit(tree, ast.NewExprVisitor(t.survey))
	return code("%s", printer{rewrite: t.rewrite}.print(tree))
}

func (c *compiler) checkPortable(e *celenv.Expression, at jsontree.Pointer) {
	checked := e.Checked.NativeRep()
	ast.PreOrderVisit(checked.Expr(), ast.NewExprVisitor(func(node ast.Expr) {
		switch name := node.AsCall().FunctionName(); {
		case strings.HasPrefix(name, celenv.OwnFunctions):
			c.refuse(at, "%s is kubegraft's own function, which the API server does not have", name)
		case node.Kind() == ast.ComprehensionKind && checked.GetType(node.ID()).Kind() == types.ListKind:
			const random = "whose keys the API server visits in random order"
			loop := node.AsComprehension()
			if over := checked.GetType(loop.IterRange().ID()).Kind(); over == types.MapKind {
				c.refuse(at, "this makes a list from a map, %s", random)
			} else if over == types.DynKind && !selectsFromItems(loop) {
				c.refuse(at, "this makes a list from what may be a map, %s; if x is a list, write ([] + x) or give the CRD with --crd", random)
			}
		}
	}))
}

// selectsFromItems reports whether a loop reads fields of its one variable, which is then no key.
func selectsFromItems(loop ast.ComprehensionExpr) (found bool) {
	ast.PreOrderVisit(loop.LoopStep(), ast.NewExprVisitor(func(e ast.Expr) {
		operand, key := celenv.Selection(e)
		found = found || key != "" && operand.AsIdent() == loop.IterVar()
	}))
	return found && !loop.HasIterVar2()
}

type translation struct {
	nulls kubeschema.NullableFields
	// chained has the selections that another follows, or that has tests.
	chained map[int64]bool
	// wrappers has a format for each operand that needs one.
	wrappers map[int64]string
}

func isOptionalSelection(e ast.Expr) bool {
	name := e.AsCall().FunctionName()
	return name == operators.OptSelect || name == operators.OptIndex
}

// inOptionalChain reports whether a selection gives an optional, as both do in a.?b.c.
func inOptionalChain(e ast.Expr) bool {
	operand, _ := celenv.Selection(e)
	return operand != nil && (isOptionalSelection(e) || inOptionalChain(operand))
}

// seeEntries are the macros and functions to which a map's null entries would matter.
var seeEntries = []string{
	overloads.Size, operators.All, operators.Exists, operators.ExistsOne, "existsOne", "transformMap", "transformMapEntry",
}

func (t translation) survey(e ast.Expr) {
	switch call := e.AsCall(); {
	case inOptionalChain(e):
		operand, _ := celenv.Selection(e)
		t.chained[operand.ID()] = true
	case call.FunctionName() == operators.Has:
		t.chained[call.Args()[0].ID()] = true
	case t.nulls == nil && slices.Contains(seeEntries, call.FunctionName()):
		operand := call.Target()
		if !call.IsMemberFunction() {
			operand = call.Args()[0]
		}
		t.wrappers[operand.ID()] = "[dyn(%s)].map(m, type(m) == type({}) ? dyn(m.transformMap(k, v, v != null, v)) : m)[0]"
	case e.Kind() == ast.ListKind:
		t.loosen(e.AsList().Elements(), func(i int) bool { return e.AsList().IsOptional(int32(i)) })
	case e.Kind() == ast.MapKind:
		var keys, values []ast.Expr
		entries := e.AsMap().Entries()
		for _, each := range entries {
			keys, values = append(keys, each.AsMapEntry().Key()), append(values, each.AsMapEntry().Value())
		}
		t.loosen(keys, func(int) bool { return false })
		t.loosen(values, func(i int) bool { return entries[i].AsMapEntry().IsOptional() })
	}
}

// loosen makes the parts of a literal all dyn, since some now are and they must be alike.
func (t translation) loosen(parts []ast.Expr, optional func(int) bool) {
	if len(parts) < 2 || !slices.ContainsFunc(parts, func(e ast.Expr) bool { return e.Kind() != ast.LiteralKind }) {
		return
	}
	for i, part := range parts {
		if t.wrappers[part.ID()] = "dyn(%s)"; optional(i) {
			t.wrappers[part.ID()] = "(%s).optMap(v, dyn(v))"
		}
	}
}

func (t translation) rewrite(e ast.Expr, text string) string {
	_, key := celenv.Selection(e)
	switch call := e.AsCall(); {
	case e.Kind() == ast.IdentKind:
		text = strings.TrimPrefix(text, ".")
	case inOptionalChain(e) && !t.chained[e.ID()] && t.nulls.Has(key):
		text += ".optFlatMap(v, dyn(v) == null ? optional.none() : optional.of(v))"
	case call.FunctionName() == operators.Has && t.nulls.Has(call.Args()[0].AsSelect().FieldName()):
		selection := call.Args()[0].AsSelect()
		operand := code("%s", printer{rewrite: t.rewrite}.print(selection.Operand()))
		text = not(operand.get(selection.FieldName()).isNull()).text
	case call.FunctionName() == operators.In && t.nulls == nil && call.Args()[1].Kind() != ast.ListKind:
		show := printer{rewrite: t.rewrite}.print
		text = fmt.Sprintf("[[dyn(%s), dyn(%s)]].all(p, p[0] in p[1] && (type(p[1]) != type({}) || p[1][p[0]] != null))", show(call.Args()[0]), show(call.Args()[1]))
	}
	if wrapper := t.wrappers[e.ID()]; wrapper != "" {
		return fmt.Sprintf(wrapper, text)
	}
	return text
}
