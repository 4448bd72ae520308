package lint

import (
	"slices"
	"strconv"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// removesNothing warns of a set that is meant to take items out of a list, and only merges into it.
func removesNothing(w write) string {
	if w.step.Action != rule.ActionSet || w.Value.Type.Identity == nil || w.Parent == nil {
		return ""
	}
	isEmpty := w.Value.Expr == nil && w.Value.Kind == jsontree.Array && len(w.Value.Items) == 0
	if !isEmpty && (w.Value.Expr == nil || !filters(w.Value.Expr, w.Key())) {
		return ""
	}
	return "the items of this list have an identity, so set keeps those that it does not name; use remove, with each and when"
}

// filters reports whether an expression leaves out some items of a field of that name.
func filters(e *celenv.Expression, field string) bool {
	// An optional selection, .?field, has the name as a literal.
	namesField := func(node ast.NavigableExpr) bool {
		return node.Kind() == ast.SelectKind && node.AsSelect().FieldName() == field ||
			node.Kind() == ast.LiteralKind && node.AsLiteral() == types.String(field)
	}
	tree := e.Checked.NativeRep()
	return slices.ContainsFunc(ast.MatchDescendants(ast.NavigateAST(tree), ast.KindMatcher(ast.ComprehensionKind)), func(node ast.NavigableExpr) bool {
		loop := node.AsComprehension()
		skipsItems := loop.LoopStep().AsCall().FunctionName() == operators.Conditional
		return skipsItems && len(ast.MatchDescendants(ast.NavigateExpr(tree, loop.IterRange()), namesField)) > 0
	})
}

// removesMore warns of a rule that looks as if it tidied an older spelling away, and removes the setting itself.
func removesMore(r *rule.Rule) []rule.Problem {
	steps := planOf(r, r.Kinds[0]).Steps
	var warnings []rule.Problem
	for i, step := range steps {
		for j, path := range step.Remove {
			if len(path) == 0 {
				continue
			}
			field := kubeschema.Successor(path[len(path)-1].Key)
			touchesField := func(other *rule.Step) bool {
				return other.MayTouchKey(func(key string) bool { return key == field })
			}
			if field != "" && !slices.ContainsFunc(steps, touchesField) {
				at := append(stepPointer(i), "remove", strconv.Itoa(j))
				warnings = append(warnings, r.Definition.Problem(at, "this is another spelling of "+field+", which goes too; to keep that, write it in this rule"))
			}
		}
	}
	return warnings
}
