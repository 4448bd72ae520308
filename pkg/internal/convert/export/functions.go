package export

import (
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// checkFunctions refuses an expression with a macro or a function that the API server lacks.
func (c *compiler) checkFunctions(e *celenv.Expression, at jsontree.Pointer) {
	env, err := nativeEnv()
	if err != nil {
		c.refuse(at, "%v", err)
		return
	}
	if e.AsksRegistries {
		c.refuse(at, "a policy cannot ask a registry about an image")
	}
	checked := e.Checked.NativeRep()
	// Macros come first, since one may stand for a function whose name the author never wrote.
	for _, name := range slices.Concat(missingMacros(env, checked), missingFunctions(env, checked)) {
		c.refuse(at, "the API server's CEL has no %s", name)
	}
}

func missingMacros(env *cel.Env, checked *ast.AST) []string {
	var names []string
	calls := checked.SourceInfo().MacroCalls()
	for _, id := range slices.Sorted(maps.Keys(calls)) {
		call := calls[id].AsCall()
		name := call.FunctionName()
		if slices.ContainsFunc(env.Macros(), func(macro cel.Macro) bool { return macro.Function() == name }) {
			continue
		}
		// The cel of cel.bind is a part of the name. It has no type, as the list of list.sortBy has.
		if _, hasType := checked.TypeMap()[call.Target().ID()]; !hasType && call.Target().Kind() == ast.IdentKind {
			name = call.Target().AsIdent() + "." + name
		}
		names = append(names, name)
	}
	return names
}

func missingFunctions(env *cel.Env, checked *ast.AST) []string {
	var names []string
	for _, node := range ast.MatchDescendants(ast.NavigateAST(checked), ast.KindMatcher(ast.CallKind)) {
		name := node.AsCall().FunctionName()
		onImages, isOnImages := strings.CutPrefix(name, celenv.OwnFunctions)
		isFromTable := isOnImages && slices.Contains(tableFunctions, onImages)
		if !env.HasFunction(name) && !isFromTable {
			names = append(names, name)
		}
	}
	return names
}

// checkNoQuantity refuses a value that is a quantity, or that has one in it.
func (c *compiler) checkNoQuantity(e *celenv.Expression, at jsontree.Pointer) {
	if holdsQuantity(e.ResultType()) {
		c.refuse(at, "the API server's CEL cannot write a quantity as a result")
	}
}

func holdsQuantity(t *types.Type) bool {
	return celenv.IsQuantity(t) || slices.ContainsFunc(t.Parameters(), holdsQuantity)
}
