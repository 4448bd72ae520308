package expr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
)

// The cost limits are the API server's: for one evaluation, and for all those
// of a request. Each byte of a result costs one unit more.
const (
	ExpressionCostLimit = celconfig.PerCallLimit
	RequestCostLimit    = celconfig.RuntimeCELCostBudget
)

// ErrExpressionCost is the error of an evaluation that was stopped at its limit.
var ErrExpressionCost = fmt.Errorf("over the CEL cost limit of %d", ExpressionCostLimit)

// ErrRequestCost is the error of every evaluation once a request's budget is spent.
var ErrRequestCost = fmt.Errorf("the request's CEL cost limit of %d is spent", RequestCostLimit)

// ErrNoVariable is how Variables declines a name, which CEL may then take for a type's.
var ErrNoVariable = errors.New("no such variable")

// Variables returns the value of a variable, with nil for null. It is called
// only for those that an evaluation reaches.
type Variables func(name string) (*jsontree.Node, error)

// Evaluator runs the expressions of one request, within its cost limit.
type Evaluator struct {
	spent uint64
}

// Value evaluates an expression. An empty optional gives nil.
func (v *Evaluator) Value(ctx context.Context, e *Expression, variables Variables) (*jsontree.Node, error) {
	result, err := v.eval(ctx, e, variables)
	if err != nil {
		return nil, err
	}
	if optional, ok := result.(*types.Optional); ok {
		if !optional.HasValue() {
			return nil, nil
		}
		result = optional.GetValue()
	}
	node, err := v.toNode(result)
	return node, e.wrap(err)
}

// Holds evaluates a condition.
func (v *Evaluator) Holds(ctx context.Context, e *Expression, variables Variables) (bool, error) {
	result, err := v.eval(ctx, e, variables)
	if err != nil {
		return false, err
	}
	holds, ok := result.(types.Bool)
	if !ok {
		return false, e.wrap(fmt.Errorf("want a boolean, got %s", result.Type().TypeName()))
	}
	return bool(holds), nil
}

func (v *Evaluator) eval(ctx context.Context, e *Expression, variables Variables) (ref.Val, error) {
	if err := v.spend(0); err != nil {
		return nil, e.wrap(err)
	}
	input := &activation{variables: variables}
	result, details, err := e.program.ContextEval(ctx, input)
	if cost := details.ActualCost(); cost != nil {
		err = cmp.Or(err, v.spend(min(*cost, RequestCostLimit)))
	}
	if stop, ok := errors.AsType[interpreter.EvalCancelledError](err); ok && stop.Cause == interpreter.CostLimitExceeded {
		err = ErrExpressionCost
	}
	// CEL lets || and && absorb an error, but an unknown namespace must not pass for false.
	return result, e.wrap(cmp.Or(input.err, err))
}

func (v *Evaluator) spend(cost uint64) error {
	if v.spent += cost; v.spent > RequestCostLimit {
		return ErrRequestCost
	}
	return nil
}

func (e *Expression) wrap(err error) error {
	if err == nil {
		return nil
	}
	const most = 60 // Warnings are short, and the cause matters more.
	source := []rune(strings.Join(strings.Fields(e.Source), " "))
	if len(source) > most {
		source = append(source[:most], '…')
	}
	var cure string
	if strings.HasPrefix(err.Error(), "no such key") {
		cure = "; test for it with has(), or read it with .?"
	}
	return fmt.Errorf("%w, in `%s`%s", err, string(source), cure)
}

type activation struct {
	variables Variables
	err       error
}

func (a *activation) ResolveName(name string) (any, bool) {
	node, err := a.variables(name)
	if errors.Is(err, ErrNoVariable) {
		return nil, false
	}
	if err != nil {
		a.err = err
		return types.WrapErr(err), true
	}
	return toVal(node), true
}

func (*activation) Parent() interpreter.Activation { return nil }
