package celenv

import (
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
)

// loopOptions make the comprehensions of an expression take time in proportion to their cost.
func loopOptions(checked *cel.Ast) []cel.ProgramOption {
	root := ast.NavigateAST(checked.NativeRep())
	varying := varyingParts(root)
	conditions := map[int64]bool{}
	invariant := map[int64]bool{}
	for _, loop := range ast.MatchDescendants(root, ast.KindMatcher(ast.ComprehensionKind)) {
		conditions[loop.AsComprehension().LoopCondition().ID()] = true
		invariant[loop.ID()] = !varying[loop.ID()]
	}
	decorate := func(node interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
		// An index into a loop's result, as in list.map(x, x.name)[0], has the loop's own ID
		// at this point. It must not be taken for the loop.
		_, isIndex := node.(interpreter.InterpretableAttribute)
		switch {
		case conditions[node.ID()]:
			return &loopCondition{node}, nil
		case invariant[node.ID()] && !isIndex:
			return &invariantLoop{node}, nil
		default:
			return node, nil
		}
	}
	free := func([]ref.Val, ref.Val) *uint64 { return new(uint64) }
	return []cel.ProgramOption{
		cel.CustomDecoratorV2(decorate),
		cel.CustomDecoratorV2(keepBoundListsUnchanged(checked.NativeRep())),
		cel.CostTrackerOptions(interpreter.OverloadCostTracker(loopConditionName, free)),
		cel.InterruptCheckFrequency(1),
	}
}

// loopCondition wraps the condition that starts each iteration of a loop, to keep
// CEL's cost tracker from slowing the loop down.
//
// The tracker keeps a stack of the values that it has seen, and searches it at every
// step. Each iteration leaves values there, so a loop's time would grow with the square
// of its length. But after a call, the tracker pops the call's arguments and everything
// above them. So the condition poses as a call with itself as the argument: the tracker
// finds its value from the iteration before, and pops all that has been left since.
//
// That call costs nothing, whereas CEL charges one unit for the condition of all and exists.
type loopCondition struct{ interpreter.InterpretableV2 }

const loopConditionName = "@loop_condition"

func (*loopCondition) Function() string   { return loopConditionName }
func (*loopCondition) OverloadID() string { return loopConditionName }

func (c *loopCondition) Args() []interpreter.InterpretableV2 {
	return []interpreter.InterpretableV2{c}
}

// Exec also stops the evaluation when its time is up. CEL cannot do that for an
// invariantLoop, which it does not know to be a loop.
func (c *loopCondition) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	if frame.CheckInterrupt() {
		panic(interpreter.EvalCancelledError{Cause: interpreter.ContextCancelled})
	}
	return c.InterpretableV2.Exec(frame)
}

// invariantLoop is a loop that gives the same result for every target of a step.
// It runs, and is charged for, once.
type invariantLoop struct{ interpreter.InterpretableV2 }

func (l *invariantLoop) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	evaluator := activationOf(frame).evaluator
	if result, ok := evaluator.loopResults[l]; ok {
		return result
	}
	result := l.InterpretableV2.Exec(frame)
	if evaluator.loopResults == nil {
		evaluator.loopResults = map[*invariantLoop]ref.Val{}
	}
	evaluator.loopResults[l] = result
	return result
}

func (l *invariantLoop) Eval(input interpreter.Activation) ref.Val {
	return l.Exec(interpreter.AsFrame(input))
}

// varyingParts returns the IDs of the nodes that read self, a variable of a loop around
// them, or a name that is bound to such a node.
func varyingParts(root ast.NavigableExpr) map[int64]bool {
	varying := map[int64]bool{}
	// A bound value is visited before the uses of its name, so it is known by then whether it varies.
	for _, variable := range ast.MatchDescendants(root, ast.KindMatcher(ast.IdentKind)) {
		around, declaration := scopeOf(variable)
		varies := variable.AsIdent() == Self || variable.AsIdent() == "."+Self
		if declaration != nil {
			varies = !isBinding(declaration) || varying[declaration.AccuInit().ID()]
		}
		if varies {
			for _, id := range around {
				varying[id] = true
			}
		}
	}
	return varying
}

// scopeOf returns the IDs of the nodes from a use of a variable up to its declaration,
// and the loop that declares it, if one does.
func scopeOf(variable ast.NavigableExpr) (around []int64, declaration ast.ComprehensionExpr) {
	part := variable
	for {
		around = append(around, part.ID())
		parent, found := part.Parent()
		if !found {
			return around, nil
		}
		if parent.Kind() == ast.ComprehensionKind && declares(parent.AsComprehension(), part, variable.AsIdent()) {
			return around, parent.AsComprehension()
		}
		part = parent
	}
}

// declares reports whether a name, used in one part of a loop, is that loop's own variable.
func declares(loop ast.ComprehensionExpr, part ast.Expr, name string) bool {
	switch part.ID() {
	case loop.LoopCondition().ID(), loop.LoopStep().ID():
		return name == loop.IterVar() || name == loop.IterVar2() || name == loop.AccuVar()
	case loop.Result().ID():
		return name == loop.AccuVar()
	default:
		return false
	}
}
