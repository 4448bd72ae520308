package celenv

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// evaluatorOf returns an evaluator with a budget of its own, whose only variable is the object.
func evaluatorOf(object *jsontree.Node) *Evaluator {
	return &Evaluator{Budget: &Budget{}, Variables: func(name string) (*jsontree.Node, error) {
		if name != Object {
			return nil, ErrNoVariable
		}
		return object, nil
	}}
}

func untyped(t testing.TB, source string) *Expression {
	t.Helper()
	e, err := Compile(source, Scope{Object: kubeschema.Untyped, Self: kubeschema.Untyped}, kubeschema.Untyped)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func parse(t testing.TB, text string) *jsontree.Node {
	t.Helper()
	node, err := jsontree.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return node
}

// numbers returns an object whose list has the numbers below n.
func numbers(t testing.TB, n int) *jsontree.Node {
	t.Helper()
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprint(i)
	}
	return parse(t, `{"list":[`+strings.Join(items, ",")+`]}`)
}

func TestBudgetCoversEveryEvaluationOfARule(t *testing.T) {
	e, evaluator := untyped(t, "self"), evaluatorOf(nil)
	megabyte := jsontree.NewString(strings.Repeat("x", 1<<20))
	for i := 1; i <= 10; i++ {
		_, err := evaluator.Value(t.Context(), e, megabyte)
		if over := i<<20 > RuleCostLimit; errors.Is(err, ErrCost) != over {
			t.Fatalf("evaluation %d: got %v, want a cost error: %t", i, err, over)
		}
	}
}

func TestEvaluationStopsWithTheContextsCause(t *testing.T) {
	cause := errors.New("time is up")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(cause)
	for _, source := range []string{
		"object.list.exists(n, n < 0)", "object.list.exists(n, n < self)", "object.list.exists(n, n < self) || true",
		"[1, 2].exists(n, n < 0)", "object.list == object.list",
	} {
		if _, err := evaluatorOf(numbers(t, 10)).Holds(ctx, untyped(t, source), jsontree.NewInt(0)); !errors.Is(err, cause) {
			t.Errorf("%s: got %v", source, err)
		}
	}
}

func TestRedactedErrorsQuoteNothingOfTheObject(t *testing.T) {
	object := parse(t, `{"word":"hunter2","bad":"hunter2 (","map":{}}`)
	for source, want := range map[string]string{
		"{'a': true}[object.word]":      "no such key, in",
		"object.map.missing":            "no such key: missing, in",
		"object.map['missing']":         "no such key: missing, in",
		"int(object.word)":              "type conversion error",
		"'a'.matches(object.bad)":       "error parsing regexp",
		"images.tag(object.bad)":        "not an image reference",
		"string(timestamp(object.bad))": "",
		"url(object.bad).getHost()":     "a function cannot use its argument",
		"string(ip(object.word))":       "a function cannot use its argument",
	} {
		_, err := evaluatorOf(object).Value(t.Context(), untyped(t, source), nil)
		failure, ok := errors.AsType[*Error](err)
		if !ok {
			t.Fatalf("%s: got %v", source, err)
		}
		if got := failure.Redacted(); strings.Contains(got, "hunter2") || !strings.HasPrefix(got, want) || !strings.Contains(got, source) {
			t.Errorf("%s: got %q, want it to start with %q", source, got, want)
		}
	}
}
