package celenv

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Declaration is one of a rule's own variables, which an expression reads as variables.NAME.
type Declaration struct {
	Name string
	// Object is the type of what a lookup finds, and nil if the variable is no lookup.
	Object *kubeschema.Type
	// Expression gives the variable's value or, for a lookup, the name of its object if that is computed.
	Expression *Expression
	// Earlier is the variable before this one. A Scope that has this one has all those too.
	Earlier *Declaration
}

// all returns the variable and those before it, in the order that they were declared.
func (d *Declaration) all() []*Declaration {
	var all []*Declaration
	for ; d != nil; d = d.Earlier {
		all = append(all, d)
	}
	slices.Reverse(all)
	return all
}

// Values holds a rule's variables on one object. Each is worked out once, when it is first read.
type Values struct {
	Declarations []*Declaration
	// Evaluator sees the object as the rule found it.
	Evaluator *Evaluator
	// LookUp returns the object of a variable, or nil for null. The name is what the
	// variable's Expression gave, if it has one. Errors must not quote either.
	LookUp func(ctx context.Context, variable, name string) (*jsontree.Node, error)

	known map[string]outcome
	// adapter serves all the rule's evaluators, since a value is made by one and read by others.
	adapter adapter
}

type outcome struct {
	value ref.Val
	err   error
}

// VariableError is the failure of a variable, and so of the expression that read it.
type VariableError struct {
	Name string
	Err  error
}

func (e *VariableError) Error() string { return fmt.Sprintf("%s.%s: %v", RuleVariables, e.Name, e.Err) }
func (e *VariableError) Unwrap() error { return e.Err }

func (v *Values) declaration(name ref.Val) *Declaration {
	for _, d := range v.Declarations {
		if types.String(d.Name) == name {
			return d
		}
	}
	return nil
}

func (v *Values) get(ctx context.Context, d *Declaration) (ref.Val, error) {
	if known, ok := v.known[d.Name]; ok {
		return known.value, known.err
	}
	value, err := v.workOut(ctx, d)
	if _, ofAnother := errors.AsType[*VariableError](err); err != nil && !ofAnother {
		err = &VariableError{Name: d.Name, Err: err}
	}
	if v.known == nil {
		v.known = map[string]outcome{}
	}
	v.known[d.Name] = outcome{value, err}
	return value, err
}

func (v *Values) workOut(ctx context.Context, d *Declaration) (ref.Val, error) {
	var value ref.Val
	if d.Expression != nil {
		var err error
		if value, err = v.Evaluator.eval(ctx, d.Expression, nil); err != nil {
			return nil, failureOf(d.Expression, err)
		}
	}
	if d.Object == nil {
		return value, nil
	}
	name, err := nameIn(value)
	if err != nil {
		return nil, failureOf(d.Expression, err)
	}
	object, err := v.LookUp(ctx, d.Name, name)
	if err != nil {
		return nil, err
	}
	return v.adapter.toVal(object), nil
}

// nameIn returns the name that an expression gave, or "" if there was no expression or an empty optional.
func nameIn(result ref.Val) (string, error) {
	switch result := result.(type) {
	case nil:
		return "", nil
	case types.String:
		return string(result), nil
	case *types.Optional:
		if !result.HasValue() {
			return "", nil
		}
		return nameIn(result.GetValue())
	default:
		return "", fmt.Errorf("want a name, got %s", result.Type().TypeName())
	}
}

var variablesType = types.NewObjectType(RuleVariables + "()")

// variablesVal is the value of the name "variables" in one evaluation. Only its fields can be read.
type variablesVal struct{ input *activation }

func (v variablesVal) Get(name ref.Val) ref.Val {
	values := v.input.evaluator.Declared
	d := values.declaration(name)
	if d == nil {
		return types.NewErr("%s: %v", noSuchKey, name)
	}
	value, err := values.get(v.input.ctx, d)
	if err == nil {
		return value
	}
	// As in a native policy, || and && can absorb an ordinary error in a variable's expression.
	if _, ordinary := errors.AsType[libraryError](err); ordinary {
		return types.WrapErr(err)
	}
	return v.input.fail(err)
}

// IsSet takes null for absent, as an object does, so has() tells whether an optional lookup found anything.
func (v variablesVal) IsSet(name ref.Val) ref.Val {
	value := v.Get(name)
	if types.IsError(value) {
		return value
	}
	return types.Bool(value != types.NullValue)
}

func (variablesVal) Type() ref.Type { return variablesType }
func (v variablesVal) Value() any   { return v }

func (variablesVal) Equal(other ref.Val) ref.Val { return types.Bool(other.Type() == variablesType) }

func (variablesVal) ConvertToType(ref.Type) ref.Val { return types.WrapErr(errVariablesAsValue) }

func (variablesVal) ConvertToNative(reflect.Type) (any, error) { return nil, errVariablesAsValue }

var errVariablesAsValue = errors.New("variables is not a value; name one of them")
