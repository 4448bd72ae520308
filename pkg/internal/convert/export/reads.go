package export

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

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

// roots returns the places in the object that a variable stands for.
func (c *compiler) roots(variable string) [][]string {
	switch {
	case variable == celenv.Object, variable == celenv.NamespaceObject && c.kind.GroupKind == kubeschema.NamespaceKind:
		return [][]string{{}}
	case variable == celenv.Pod:
		return [][]string{c.kind.PodPath}
	case variable == celenv.Self:
		return c.selves
	default:
		return nil
	}
}

func (c *compiler) read(keys ...string) { c.reads.enter(keys...).effects |= entangled }
