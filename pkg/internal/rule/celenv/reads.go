package celenv

import (
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
)

var variables = []string{Object, OldObject, Pod, Self, Request, NamespaceObject}

// Read is a part of a variable on which a result may depend. Path goes as far as the
// keys are written out, so object.spec.containers[0].image reads all of spec.containers.
type Read struct {
	Variable string
	Path     fieldpath.Path
}

// Uses reports whether the expression reads any part of a variable.
func (e *Expression) Uses(variable string) bool { return uses(e.Reads, variable) }

func uses(reads []Read, variable string) bool {
	return slices.ContainsFunc(reads, func(read Read) bool { return read.Variable == variable })
}

// readsOf returns a Read for each mention of a variable. A loop's own variable that has
// the name of one of ours is taken for ours, so there may be too many, but never too few.
func readsOf(parsed *cel.Ast) []Read {
	var reads []Read
	for _, mention := range ast.MatchDescendants(ast.NavigateAST(parsed.NativeRep()), ast.KindMatcher(ast.IdentKind)) {
		variable := strings.TrimPrefix(mention.AsIdent(), ".")
		if slices.Contains(variables, variable) {
			reads = append(reads, Read{Variable: variable, Path: selectedFrom(mention)})
		}
	}
	return reads
}

// selectedFrom returns the keys that are selected, one after another, from a value.
func selectedFrom(value ast.NavigableExpr) fieldpath.Path {
	var keys []string
	for {
		parent, hasParent := value.Parent()
		if !hasParent {
			break
		}
		operand, key := Selection(parent)
		if key == "" || operand.ID() != value.ID() {
			break
		}
		keys = append(keys, key)
		value = parent
	}
	return fieldpath.Of(keys...)
}

// Selection takes apart a.b, a.?b, a[b] and a[?b]. The key is "" unless it is literal
// text, and the operand is nil if the expression is none of those.
func Selection(e ast.Expr) (operand ast.Expr, key string) {
	if e.Kind() == ast.SelectKind {
		return e.AsSelect().Operand(), e.AsSelect().FieldName()
	}
	call := e.AsCall()
	switch call.FunctionName() {
	case operators.OptSelect, operators.Index, operators.OptIndex:
		text, _ := call.Args()[1].AsLiteral().(types.String)
		return call.Args()[0], string(text)
	default:
		return nil, ""
	}
}
