package export

import (
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/google/cel-go/common/types"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// largestExact is the largest integer that keeps its value in a patch, which the API server builds with floats.
const largestExact = 1<<53 - 1

// build returns a value that is written whole. It adds the conditions on all its parts to those of the place.
func (c *compiler) build(f *merge.Fragment, at *place) expr {
	if f.Expr != nil {
		return c.computed(f, at)
	}
	if f.Scalar != nil {
		if err := f.Type.CheckRelease(f.Scalar.Text(), c.options.Minor); err != nil {
			c.refuse(at.source, "%v", err)
		}
		if at.demands.Required && f.Scalar.Text() == "" {
			c.refuse(at.source, "this cannot be empty")
		}
		return c.literal(f.Scalar, at.source)
	}

	whole := *at
	whole.isNew, whole.current = true, ref{}
	if f.Type.Model == containerModel {
		whole.container.current, whole.container.keys, whole.container.fragment = ref{}, at.keys, f
	}
	var keys, values []expr
	add := func(part *merge.Fragment, partAt place) {
		values = append(values, c.build(part, &partAt))
		whole.allowed, whole.provided = partAt.allowed, partAt.provided
	}
	for _, field := range f.Fields {
		keys = append(keys, quote(field.Key))
		add(field.Value, c.childToWrite(whole, field.Key, f))
	}
	for i, item := range f.Items {
		list := whole
		list.source = below(at.source, strconv.Itoa(i))
		add(item, c.newItem(item, list))
	}
	at.allowed, at.provided = whole.allowed, whole.provided
	return collection(f.Kind, keys, values)
}

// requireComplete refuses a value that is written whole, but is valid only once another step has added to it.
func (c *compiler) requireComplete(f *merge.Fragment, at place) {
	switch {
	case validity.StandsAlone(c.plan.Kind, f):
	case f.Literal == nil:
		c.refuse(at.source, "this needs a part that is computed, and %s", cannotCheck)
	default:
		c.refuse(at.source, "this is not valid by itself; write all of it in one step")
	}
}

func (c *compiler) literal(value *jsontree.Node, source jsontree.Pointer) expr {
	if value.Kind() == jsontree.String {
		return quote(value.Text())
	}
	if value.IsScalar() {
		if size, _ := strconv.ParseFloat(value.Text(), 64); value.IsInteger() && math.Abs(size) > largestExact {
			c.refuse(source, "the API server would damage an integer beyond 2^53 in a patch")
		}
		return expr(value.Text())
	}
	var keys, values []expr
	for _, m := range value.Members() {
		keys, values = append(keys, quote(m.Key)), append(values, c.literal(m.Value, source))
	}
	for _, item := range value.Items() {
		values = append(values, c.literal(item, source))
	}
	return collection(value.Kind(), keys, values)
}

// collection returns a map or a list. The API server wants all the values in one to be of one type.
func collection(kind jsontree.Kind, keys, values []expr) expr {
	isMixed := len(values) > 1 && slices.ContainsFunc(values, func(value expr) bool { return value[0] != '"' })
	for i := range values {
		if isMixed {
			values[i] = code("dyn($1)", values[i])
		}
		if kind == jsontree.Object {
			values[i] = keys[i] + ": " + values[i]
		}
	}
	switch {
	case kind == jsontree.Object:
		return "{" + join(values, ", ") + "}"
	case len(values) == 0:
		return "dyn([])"
	default:
		return "[" + join(values, ", ") + "]"
	}
}

// result returns a scalar or a list of scalars, and the test that there is one.
func (c *compiler) result(f *merge.Fragment, source jsontree.Pointer) (value, present expr) {
	if f.Literal != nil {
		return c.literal(f.Literal, source), yes
	}
	if f.Expr == nil {
		c.refuse(source, "a policy cannot check this if only a part of it is computed")
		return "null", yes
	}
	c.checkNoQuantity(f.Expr, below(source, merge.ComputedKey))
	value, present = c.translate(f.Expr, below(source, merge.ComputedKey)), yes
	if f.Expr.IsOptional() {
		value, present = code("$1.value()", value), code("$1.hasValue()", value)
	}
	if f.Type.Shape == kubeschema.String && f.Expr.ResultType().Kind() != types.StringKind {
		value = code("string($1)", value)
	}
	return value, present
}

// computed returns an expression's result, and has the rule fail where the webhook's would.
func (c *compiler) computed(f *merge.Fragment, at *place) expr {
	source := below(at.source, merge.ComputedKey)
	c.checkFunctions(f.Expr, source)
	c.checkNoQuantity(f.Expr, source)
	switch {
	case isRestricted(f.Type) || (at.demands.Formatted || at.demands.Required) && !at.support.computable:
		c.refuse(source, "only some values are valid here, and a policy cannot check a computed one")
	case !isPlain(f.Expr.ResultType()):
		c.refuse(source, "a policy can compute only a string, an integer, a boolean or a list of strings, and must know which")
	case at.isNew && f.Expr.IsOptional():
		c.refuse(source, "a policy cannot leave out a part of a new item; test for the value with when")
	}
	value, present := c.result(f, at.source)
	valid := yes
	switch {
	case f.Type.Label:
		valid = code("!format.labelValue().validate($1).hasValue()", value)
	case f.Type.Shape != kubeschema.String && f.Expr.ResultType().Kind() == types.IntKind:
		most := number(largestExact)
		if f.Type.Go != nil && f.Type.Go.Kind() == reflect.Int32 {
			most = number(math.MaxInt32)
		}
		valid = code("$1 >= -$2 && $1 <= $2", value, most)
	}
	at.allowed = and(at.allowed, present)
	at.provided = and(at.provided, c.must(valid, *at, "the computed value is not valid here"))
	return value
}

// isRestricted reports whether a type, or that of its items, takes only some strings, as an enum or a time does.
func isRestricted(t *kubeschema.Type) bool {
	if t.Shape == kubeschema.List {
		t = t.Elem
	}
	isParsed := t.Shape == kubeschema.String && t.Go != nil && t.Go.Kind() != reflect.String
	return t.Enum != nil || isParsed || t.Shape == kubeschema.Quantity || t.Shape == kubeschema.IntOrString
}

func isPlain(result *types.Type) bool {
	if result.Kind() == types.ListKind {
		return result.Parameters()[0].Kind() == types.StringKind
	}
	return slices.Contains([]types.Kind{types.StringKind, types.IntKind, types.BoolKind}, result.Kind())
}

// isStored tests that a value is not a zero which the API server drops, and so is worth adding.
func (c *compiler) isStored(f *merge.Fragment, at place) expr {
	if !at.field.OmitsZero || f.Expr == nil && f.Literal == nil {
		return yes
	}
	if f.Literal != nil {
		if kubeschema.IsZero(f.Literal) {
			return no
		}
		return yes
	}
	value, _ := c.result(f, at.source)
	switch f.Type.Shape {
	case kubeschema.Bool:
		return value
	case kubeschema.Int:
		return code("$1 != 0", value)
	default:
		return code("size($1) > 0", value)
	}
}
