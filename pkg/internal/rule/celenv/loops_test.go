package celenv

import (
	"fmt"
	"testing"

	"github.com/google/cel-go/cel"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

var loops = []string{
	"self in object.list.map(n, n > 1, n)",
	"object.list.exists(n, n == self)",
	"object.list.all(n, n != .self)",
	"object.list.exists_one(n, n > self)",
	"object.list.filter(n, n > 1)[0] + self",
	"object.list.map(n, n * 2)[self]",
	"object.list.map(n, {'n': n})[self].n",
	"object.list.map(n, n * self)[2]",
	"object.list.filter(n, n > 0).map(n, n + self)",
	"object.list.filter(n, n > self).map(n, n + 1)",
	"object.list.map(a, object.list.filter(b, b < a))",
	"object.list.map(a, object.list.filter(b, b < 2).size() + a + self)",
	"object.list.map(a, object.list.map(a, a + 1)[a])",
	"object.list.map(a, [a].map(a, a + 1))",
	"object.list.map(a, object.list.map(b, object.list.exists(c, c == a + b)))",
	"object.list.map(self, self + 1)[self]",
	"object.list.map(n, n) + [self]",
	"(self > 1 ? object.list.map(n, n + 1) : object.list.map(n, n - 1))[self]",
	"optional.of(self).optMap(n, object.list.map(m, m + n))",
	"object.?list.optMap(l, l.map(n, n + 1)[self])",
	"object.?list.optFlatMap(l, l.filter(n, n > 1)[?0]).orValue(self)",
	"object.list.filter(n, n > 9)[?0].orValue(self)",
	"object.list.transformMap(i, n, n * 2)[self]",
	"object.list.transformMapEntry(i, n, {string(n): i + self})",
	"object.list.transformList(i, n, object.list.exists(j, m, j > i))",
	"object.list.exists(n, 1 / (n - 1) > 5) || self > 1",
	"object.list.map(n, 1 / n)[self]",
	"object.list.all(n, true) && object.list.all(n, object.list.all(m, n + m < 9))",
}

// unaided returns an expression as CEL runs and meters it without our program options.
func unaided(t *testing.T, e *Expression) *Expression {
	t.Helper()
	base, err := baseEnv()
	if err != nil {
		t.Fatal(err)
	}
	env, err := base.Extend(cel.Variable(Object, cel.DynType), cel.Variable(Self, cel.DynType))
	if err != nil {
		t.Fatal(err)
	}
	plain := *e
	if plain.program, err = env.Program(e.Checked); err != nil {
		t.Fatal(err)
	}
	return &plain
}

func TestLoopsGiveWhatCELGivesAtNoMoreCost(t *testing.T) {
	object := numbers(t, 4)
	for _, source := range loops {
		e := untyped(t, source)
		ours, theirs, plain := evaluatorOf(object), evaluatorOf(object), unaided(t, e)
		for n := range int64(4) {
			got, gotErr := ours.Value(t.Context(), e, jsontree.NewInt(n))
			want, wantErr := theirs.Value(t.Context(), plain, jsontree.NewInt(n))
			if !jsontree.Equal(got, want) || fmt.Sprint(gotErr) != fmt.Sprint(wantErr) {
				t.Errorf("%s with self %d: got %s, %v; want %s, %v", source, n, got.JSON(), gotErr, want.JSON(), wantErr)
			}
		}
		if ours.Budget.spent > theirs.Budget.spent {
			t.Errorf("%s: cost %d, and %d in CEL", source, ours.Budget.spent, theirs.Budget.spent)
		}
	}
}

func TestLoopCostsWhatItDoesInCELButForItsConditions(t *testing.T) {
	object := numbers(t, 50)
	for source, conditions := range map[string]uint64{
		"object.list.map(n, n + 1)":                          0,
		"object.list.filter(n, string(n).contains('1'))":     0,
		"object.list.transformMap(i, n, n * 2).size()":       0,
		"object.list.exists(n, n == self)":                   42,
		"object.list.all(a, object.list.all(b, a + b >= 0))": 50 + 50*50,
	} {
		e := untyped(t, source)
		ours, theirs := evaluatorOf(object), evaluatorOf(object)
		_, err := ours.Value(t.Context(), e, jsontree.NewInt(40))
		_, plainErr := theirs.Value(t.Context(), unaided(t, e), jsontree.NewInt(40))
		if err != nil || plainErr != nil || ours.Budget.spent+conditions != theirs.Budget.spent {
			t.Errorf("%s: cost %d, %v; in CEL %d, %v", source, ours.Budget.spent, err, theirs.Budget.spent, plainErr)
		}
	}
}

func TestLoopThatDoesNotReadSelfIsPaidForOnce(t *testing.T) {
	const targets = 100
	e := untyped(t, "self in object.list.filter(n, n > 997)")
	evaluator := evaluatorOf(numbers(t, 1000))
	var first uint64
	for n := range int64(targets) {
		if _, err := evaluator.Holds(t.Context(), e, jsontree.NewInt(n)); err != nil {
			t.Fatal(err)
		}
		if n == 0 {
			first = evaluator.Budget.spent
		}
	}
	if rest := evaluator.Budget.spent - first; first < 1000 || rest > 10*targets {
		t.Errorf("the first target cost %d, and the others %d", first, rest)
	}
}

// The time for an item is the same at every size, if the meter's time is linear.
func BenchmarkLoop(b *testing.B) {
	e, err := CompileCondition("object.list.exists(n, n < self)", Scope{Object: kubeschema.Untyped, Self: kubeschema.Untyped})
	if err != nil {
		b.Fatal(err)
	}
	for _, items := range []int{100, 1000, 10000, 100000} {
		b.Run(fmt.Sprint(items), func(b *testing.B) {
			object := numbers(b, items)
			for b.Loop() {
				if _, err := evaluatorOf(object).Holds(b.Context(), e, jsontree.NewInt(0)); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*items), "ns/item")
		})
	}
}
