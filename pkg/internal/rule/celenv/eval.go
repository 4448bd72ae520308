package celenv

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// The cost limits are those that the API server has for one evaluation, and for
// all those of one policy. Each byte of a result costs one unit more.
const (
	ExpressionCostLimit = celconfig.PerCallLimit
	RuleCostLimit       = celconfig.RuntimeCELCostBudget
)

// ErrCost is the cause of every evaluation that was stopped at a cost limit.
var ErrCost = errors.New("over the CEL cost limit")

var (
	errExpressionCost = fmt.Errorf("%w of %d", ErrCost, ExpressionCostLimit)
	errRuleCost       = fmt.Errorf("%w of %d for a whole rule", ErrCost, RuleCostLimit)
)

// Budget counts the cost of one rule's expressions in one pass. Its zero value has spent nothing.
type Budget struct {
	spent uint64
}

func (b *Budget) spend(cost uint64) error {
	b.spent += cost
	if b.spent > RuleCostLimit {
		return errRuleCost
	}
	return nil
}

// ErrNoVariable is what Variables returns for a name that is not a variable. CEL may
// then take it for the name of a type.
var ErrNoVariable = errors.New("no such variable")

// Variables returns the value of a variable other than self, with nil for null.
// It is called only for those that an evaluation reaches. Its errors are logged,
// so they must not quote the object.
type Variables func(name string) (*jsontree.Node, error)

// Evaluator runs the expressions of one step. Only self may differ between its
// evaluations, so a loop that does not read self runs once for all of them.
type Evaluator struct {
	Budget    *Budget
	Variables Variables
	// Declared is nil if the rule has no variables of its own.
	Declared *Values
	// Registry is needed only by an expression that AsksRegistries.
	Registry Registry

	adapter     adapter
	loopResults map[*invariantLoop]ref.Val
}

// Value evaluates an expression. An empty optional gives nil.
func (v *Evaluator) Value(ctx context.Context, e *Expression, self *jsontree.Node) (*jsontree.Node, error) {
	result, err := v.eval(ctx, e, self)
	if err != nil {
		return nil, failureOf(e, err)
	}
	if optional, ok := result.(*types.Optional); ok {
		if !optional.HasValue() {
			return nil, nil
		}
		result = optional.GetValue()
	}
	node, err := toNode(result, v.Budget)
	if err != nil {
		return nil, failureOf(e, err)
	}
	return node, nil
}

// Holds evaluates a condition.
func (v *Evaluator) Holds(ctx context.Context, e *Expression, self *jsontree.Node) (bool, error) {
	result, err := v.eval(ctx, e, self)
	if err != nil {
		return false, failureOf(e, err)
	}
	holds, ok := result.(types.Bool)
	if !ok {
		return false, &Error{e, fmt.Errorf("want a boolean, got %s", result.Type().TypeName())}
	}
	return bool(holds), nil
}

// failureOf names the expression that failed, unless it did because of a variable that it read.
func failureOf(e *Expression, cause error) error {
	if ofVariable, ok := errors.AsType[*VariableError](cause); ok {
		return ofVariable
	}
	return &Error{e, cause}
}

func (v *Evaluator) values() *adapter {
	if v.Declared != nil {
		return &v.Declared.adapter
	}
	return &v.adapter
}

func (v *Evaluator) eval(ctx context.Context, e *Expression, self *jsontree.Node) (ref.Val, error) {
	input := &activation{ctx: ctx, evaluator: v, self: self}
	// A variable is evaluated in the middle of the expression that first reads it.
	outerInterrupt := v.values().interrupt
	v.values().interrupt = ctx.Done()
	result, details, err := e.program.ContextEval(ctx, input)
	v.values().interrupt = outerInterrupt
	var overBudget error
	if cost := details.ActualCost(); cost != nil {
		overBudget = v.Budget.spend(min(*cost, RuleCostLimit))
	}
	// CEL lets || and && absorb an error. But if a variable could not be read, as when the
	// namespace cannot be looked up, the evaluation fails whatever its result was.
	if input.err != nil {
		return nil, input.err
	}
	if stop, ok := errors.AsType[interpreter.EvalCancelledError](err); ok {
		if stop.Cause == interpreter.CostLimitExceeded {
			return nil, errExpressionCost
		}
		return nil, context.Cause(ctx)
	}
	if errors.Is(err, interpreter.InterruptError{}) {
		return nil, context.Cause(ctx)
	}
	if ofVariable, ok := errors.AsType[*VariableError](err); ok {
		return nil, ofVariable
	}
	if err != nil {
		return nil, libraryError{err}
	}
	return result, overBudget
}

// activation is the input of one evaluation.
type activation struct {
	ctx       context.Context
	evaluator *Evaluator
	self      *jsontree.Node
	// err is why something that the evaluation needed from outside could not be had.
	err error
}

// fail makes an error the evaluation's, whatever CEL goes on to make of the value that it returns.
func (a *activation) fail(err error) ref.Val {
	if a.err == nil {
		a.err = err
	}
	return types.WrapErr(err)
}

// activationName is how our own parts of a program find the activation. No expression can spell it.
const activationName = "@activation"

func activationOf(frame *interpreter.ExecutionFrame) *activation {
	found, _ := frame.ResolveName(activationName)
	return found.(*activation)
}

func (a *activation) ResolveName(name string) (any, bool) {
	switch name {
	case activationName:
		return a, true
	case Self:
		return a.evaluator.values().toVal(a.self), true
	case RuleVariables:
		return variablesVal{a}, true
	}
	node, err := a.evaluator.Variables(name)
	if errors.Is(err, ErrNoVariable) {
		return nil, false
	}
	if err != nil {
		return a.fail(err), true
	}
	return a.evaluator.values().toVal(node), true
}

func (*activation) Parent() interpreter.Activation { return nil }
