package export

import (
	"strings"
	"testing"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"pgregory.net/rapid"

	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/test/helpers/property"
)

func evaluate(t rapid.TB, text string) ref.Val {
	t.Helper()
	env, err := nativeEnv()
	if err != nil {
		t.Fatal(err)
	}
	checked, issues := env.Compile(text)
	if issues.Err() != nil {
		t.Fatal(issues.Err())
	}
	program, err := env.Program(checked)
	if err != nil {
		t.Fatal(err)
	}
	result, _, err := program.Eval(map[string]any{})
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return result
}

// laidOut evaluates a value as a policy has it.
func laidOut(t rapid.TB, v value) ref.Val {
	t.Helper()
	text, err := source(variable{value: v})
	if err != nil {
		t.Fatalf("%s: %v", v, err)
	}
	return evaluate(t, text)
}

var awkwardText = rapid.OneOf(rapid.String(), rapid.Map(
	rapid.SliceOfN(rapid.SampledFrom([]string{`"`, `'`, `\`, "\n ", "\r", "\x00", "\u2028", "//", "%s", "]", " + 1/0", ".", "in", "null", "namespace", "a", "é", "😀", "*"}), 0, 4),
	func(parts []string) string { return strings.Join(parts, "") },
))

func TestTextStaysText(t *testing.T) {
	property.Check(t, 200, func(t *rapid.T) {
		key, text := awkwardText.Draw(t, "key"), awkwardText.Draw(t, "text")
		written := mapOf([]entry{{key, quote("old")}}).with(entry{key, quote(text)})
		if got := laidOut(t, written.get(key)); got != types.String(text) {
			t.Errorf("got %q", got)
		}
	})
}

func TestGlobsMatchAsInTheEngine(t *testing.T) {
	short := rapid.StringOfN(rapid.RuneFrom([]rune("a*.|(\\\n")), 0, 3, -1)
	property.Check(t, 300, func(t *rapid.T) {
		globs, text := rule.Globs(rapid.SliceOfN(short, 0, 2).Draw(t, "globs")), short.Draw(t, "text")
		if got := laidOut(t, matches(globs, quote(text))); got != types.Bool(globs.Match(text)) {
			t.Errorf("got %v", got)
		}
	})
}

func TestFormatKeepsTheMeaning(t *testing.T) {
	long := `"` + strings.Repeat("long ", 20) + `"`
	for _, text := range []string{
		"1 - (2 - 3) - 4", "24 / (4 / 2) * (1 + 2)", "-(1 - 2) - -3", "-(-(1))", "!(true && false) && !(1 == 2)", "(true || true) && false",
		"!(1 == 2) == false", "true == (1 < 2)", "(true ? false : true) ? 1 : (false ? 2 : 3)", "true ? (false ? 1 : 2) : 3", "([1] + [2])[1]",
		"[dyn(1.0), dyn(1e100), dyn(-0.5), dyn(1u), dyn(null)].map(v, type(v))", `b"é\xff\"" + b""`, `r"\n" + '''a"b'''`,
		`{?"a": optional.none(), "b" + "c": 1}[?"bc"].value()`, "[?optional.of(1), 2]", "1 // a comment\n + 2",
		long + " + " + long + " == " + long + " ? [" + long + "] : [" + long + ", " + long + "].map(s, s + " + long + ")",
	} {
		if got, want := laidOut(t, value{text: text}), evaluate(t, text); got.Equal(want) != types.True {
			t.Errorf("%s gives %v, and laid out %v", text, want, got)
		}
	}
}
