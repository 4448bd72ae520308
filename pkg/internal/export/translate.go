package export

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/kubegraft/kubegraft/pkg/internal/expr"
	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
)

// translate returns a rule's expression as the API server must be given it,
// where objects have no types and a null entry is there to be seen.
func (c *compiler) translate(e *expr.Expression, at jsontree.Pointer) value {
	tree, err := parse(e.Source)
	if err != nil {
		c.refuse(at, "the API server cannot parse this: %v", err)
		return named("null")
	}
	c.checkPortable(e, at)
	c.noteReads(tree)
	t := translation{nulls: c.nulls, chained: map[int64]bool{}, wrappers: map[int64]string{}}
	ast.PreOrderVisit(tree, ast.NewExprVisitor(t.survey))
	return code("%s", printer{rewrite: t.rewrite}.print(tree))
}

func (c *compiler) checkPortable(e *expr.Expression, at jsontree.Pointer) {
	checked := e.Checked.NativeRep()
	ast.PreOrderVisit(checked.Expr(), ast.NewExprVisitor(func(node ast.Expr) {
		switch name := node.AsCall().FunctionName(); {
		case strings.HasPrefix(name, expr.OwnFunctions):
			c.refuse(at, "%s is kubegraft's own function, which the API server does not have", name)
		case node.Kind() == ast.ComprehensionKind && checked.GetType(node.ID()).Kind() == types.ListKind &&
			checked.GetType(node.AsComprehension().IterRange().ID()).Kind() == types.MapKind:
			c.refuse(at, "this makes a list from a map, whose keys the API server visits in random order")
		}
	}))
}

type translation struct {
	nulls nullableFields
	// chained has the optional selections that another follows.
	chained map[int64]bool
	// wrappers has a format for each part of a literal that needs one.
	wrappers map[int64]string
}

func isOptionalSelection(e ast.Expr) bool {
	name := e.AsCall().FunctionName()
	return name == operators.OptSelect || name == operators.OptIndex
}

func (t translation) survey(e ast.Expr) {
	switch {
	case isOptionalSelection(e):
		t.chained[e.AsCall().Args()[0].ID()] = true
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
	switch call := e.AsCall(); {
	case e.Kind() == ast.IdentKind:
		text = strings.TrimPrefix(text, ".")
	case isOptionalSelection(e) && !t.chained[e.ID()] && t.nulls.has(textOf(call.Args()[1])):
		text += ".optFlatMap(v, dyn(v) == null ? optional.none() : optional.of(v))"
	case call.FunctionName() == operators.Has && t.nulls.has(call.Args()[0].AsSelect().FieldName()):
		selection := call.Args()[0].AsSelect()
		operand := code("%s", printer{rewrite: t.rewrite}.print(selection.Operand()))
		text = not(operand.get(selection.FieldName()).isNull()).text
	case call.FunctionName() == operators.In && t.nulls == nil && call.Args()[1].Kind() != ast.ListKind:
		print := printer{rewrite: t.rewrite}.print
		text = fmt.Sprintf("[[dyn(%s), dyn(%s)]].all(p, p[0] in p[1] && (type(p[1]) != map || p[1][p[0]] != null))", print(call.Args()[0]), print(call.Args()[1]))
	}
	if wrapper := t.wrappers[e.ID()]; wrapper != "" {
		return fmt.Sprintf(wrapper, text)
	}
	return text
}

func textOf(e ast.Expr) string {
	text, _ := e.AsLiteral().(types.String)
	return string(text)
}

// nullableFields has the names of the fields that the API server can send as
// null. It is nil for a custom kind, where any may be.
type nullableFields map[string]bool

func (n nullableFields) has(name string) bool { return n == nil || n[name] }

func nullableFieldsOf(version schema.Version) nullableFields {
	if version.Go == nil {
		return nil
	}
	names, seen := nullableFields{}, map[reflect.Type]bool{}
	var search func(reflect.Type)
	search = func(t reflect.Type) {
		if refers(t) {
			search(t.Elem())
		} else if t.Kind() == reflect.Struct && !seen[t] {
			seen[t] = true
			for field := range t.Fields() {
				name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
				if name != "" && refers(field.Type) && !strings.Contains(options, "omit") {
					names[name] = true
				}
				search(field.Type)
			}
		}
	}
	search(version.Go)
	return names
}

func refers(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map
}

// noteReads records each part of the object that an expression selects. A
// variable that hides one of ours can only add to the record.
func (c *compiler) noteReads(tree ast.Expr) {
	followed := map[int64]bool{}
	ast.PreOrderVisit(tree, ast.NewExprVisitor(func(e ast.Expr) {
		if followed[e.ID()] {
			return
		}
		var keys []string
		for operand, key := selection(e); key != ""; operand, key = selection(e) {
			keys, e = append(keys, key), operand
			followed[e.ID()] = e.Kind() == ast.IdentKind || isSelection(e)
		}
		slices.Reverse(keys)
		for _, root := range c.roots(strings.TrimPrefix(e.AsIdent(), ".")) {
			c.read(slices.Concat(root, keys)...)
		}
	}))
}

func isSelection(e ast.Expr) bool {
	_, key := selection(e)
	return key != ""
}

// selection takes apart a.b, a.?b, a["b"] and a[?"b"].
func selection(e ast.Expr) (operand ast.Expr, key string) {
	if e.Kind() == ast.SelectKind {
		return e.AsSelect().Operand(), e.AsSelect().FieldName()
	}
	if call := e.AsCall(); isOptionalSelection(e) || call.FunctionName() == operators.Index {
		return call.Args()[0], textOf(call.Args()[1])
	}
	return nil, ""
}

// roots returns the places in the object that a variable stands for.
func (c *compiler) roots(variable string) [][]string {
	switch {
	case variable == expr.Object, variable == expr.NamespaceObject && c.kind.GroupKind == schema.NamespaceKind:
		return [][]string{{}}
	case variable == expr.Pod:
		return [][]string{c.kind.PodPath}
	case variable == expr.Self:
		return c.selves
	default:
		return nil
	}
}

func (c *compiler) read(keys ...string) { c.reads.enter(keys...).effects |= entangled }
