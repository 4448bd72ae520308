package rule

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// checker collects the problems of one definition.
type checker struct {
	Definition
	problems Problems
	// refused holds the places whose values decode dropped, so that each is
	// not reported a second time as missing.
	refused map[string]bool
	// declared are the rule's variables, which each plan compiles for its own kind.
	declared []variableSource
}

// place returns the pointer that goes on from at through tokens.
func place(at jsontree.Pointer, tokens ...string) jsontree.Pointer { return slices.Concat(at, tokens) }

func (c *checker) report(at jsontree.Pointer, err error) {
	if err != nil && !c.refused[at.String()] {
		problem := c.Problem(at, err.Error())
		_, problem.unavailable = errors.AsType[kubeschema.UnavailableError](err)
		c.problems = append(c.problems, problem)
	}
}

func (c *checker) reportf(at jsontree.Pointer, format string, args ...any) {
	c.report(at, fmt.Errorf(format, args...))
}

// decode returns as much of the Mutation as is well formed, or nil if it is something else.
func (c *checker) decode() *v1alpha1.Mutation {
	apiVersion, kind := c.value.Get("apiVersion").Text(), c.value.Get("kind").Text()
	if want := v1alpha1.GroupVersion.String(); c.err == nil && (apiVersion != want || kind != mutationKind) {
		c.err = fmt.Errorf("not a rule: want apiVersion %q and kind %q, got %q and %q", want, mutationKind, apiVersion, kind)
	}
	var m v1alpha1.Mutation
	if c.err == nil {
		c.err = json.Unmarshal(c.conform(c.value, kubeschema.FromGo(reflect.TypeFor[v1alpha1.Mutation]()), nil).JSON(), &m)
	}
	if c.err != nil {
		c.report(nil, c.err)
		return nil
	}
	return &m
}

// conform reports what does not fit the type, and returns the rest. A decoder
// would stop at the first fault, and know nothing of lines.
func (c *checker) conform(value *jsontree.Node, t *kubeschema.Type, at jsontree.Pointer) *jsontree.Node {
	var err error
	switch {
	case value.IsNull() || t.Shape == kubeschema.Any:
	case value.IsScalar():
		value, err = t.Scalar(value, c.spelling(at))
	case !t.Admits(value.Kind()):
		err = t.Mismatch(value)
	case value.Kind() == jsontree.Array:
		items := slices.Clone(value.Items())
		for i, item := range items {
			items[i] = c.conform(item, t.Item(), place(at, strconv.Itoa(i)))
		}
		value = value.WithItems(items)
	default:
		value = c.conformFields(value, t, at)
	}
	if err != nil {
		c.report(at, err)
		c.refused[at.String()] = true
		return nil
	}
	return value
}

func (c *checker) conformFields(object *jsontree.Node, t *kubeschema.Type, at jsontree.Pointer) *jsontree.Node {
	members := slices.Clone(object.Members())
	for i, m := range members {
		members[i].Value = nil
		if child, err := t.Lookup(m.Key); err != nil {
			c.report(place(at, m.Key), err)
		} else {
			members[i].Value = c.conform(m.Value, child, place(at, m.Key))
		}
	}
	return object.With(members...)
}

// checkEnum returns the value, or the first of the allowed ones if it is empty.
func checkEnum[T ~string](c *checker, at jsontree.Pointer, value T, allowed ...T) T {
	if value == "" {
		return allowed[0]
	}
	checkEnums(c, func(int) jsontree.Pointer { return at }, []T{value}, allowed...)
	return value
}

func checkEnums[T ~string](c *checker, at func(int) jsontree.Pointer, values []T, allowed ...T) {
	for i, value := range values {
		if !slices.Contains(allowed, value) {
			c.reportf(at(i), "want one of %s, got %q", strings.ReplaceAll(strings.Trim(fmt.Sprint(allowed), "[]"), " ", ", "), value)
		}
	}
}

// itemsOf returns the places of a list's items.
func itemsOf(at jsontree.Pointer, list string) func(int) jsontree.Pointer {
	return func(i int) jsontree.Pointer { return place(at, list, strconv.Itoa(i)) }
}
