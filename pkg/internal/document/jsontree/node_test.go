package jsontree

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"pgregory.net/rapid"

	"github.com/kubegraft/kubegraft/test/helpers/property"
)

func parse(t rapid.TB, text string) *Node {
	t.Helper()
	n, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{
		"", "{", `{"a":1}}`, `{"a":1} 2`, `[1,]`, `{"a":1,"a":2}`, `{"a":{"b":1,"b":2}}`, "\"\xff\"",
		strings.Repeat("[", 20000) + strings.Repeat("]", 20000),
	} {
		if _, err := Parse([]byte(text)); err == nil {
			t.Errorf("Parse(%.20q) succeeded", text)
		}
	}
}

func TestEditsKeepOtherTextAndTheOriginal(t *testing.T) {
	const text = `{"keep": [ 1.10, "\u003c" ], "a":{"b":1,"c":2}}`
	original := parse(t, text)
	edited := original.Put([]string{"a", "b"}, nil).Put([]string{"x", "y"}, NewString(`"`))
	if got, want := string(edited.JSON()), `{"keep":[ 1.10, "\u003c" ],"a":{"c":2},"x":{"y":"\""}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if original.Get("a", "b").Text() != "1" || string(original.JSON()) != text {
		t.Errorf("the original changed")
	}
}

func TestDeepValuesAreReadable(t *testing.T) {
	const depth = 300
	n := parse(t, strings.Repeat(`{"a":`, depth)+`"end"`+strings.Repeat("}", depth))
	if got := n.Get(strings.Split(strings.Repeat("a", depth), "")...).Text(); got != "end" {
		t.Errorf("got %q", got)
	}
}

func TestLargeMapsFindTheirKeysAfterEdits(t *testing.T) {
	property.Check(t, 300, func(t *rapid.T) {
		n, model := NewObject(), map[string]string{}
		for i := range 300 {
			key := fmt.Sprint(rapid.Uint64().Draw(t, "key") * 2654435761 % 150)
			if rapid.IntRange(0, 9).Draw(t, "remove") == 9 {
				n = n.With(Member{Key: key})
				delete(model, key)
			} else {
				n, model[key] = n.With(Member{key, NewInt(int64(i))}), fmt.Sprint(i)
			}
		}
		for key, want := range model {
			if got := n.Get(key).Text(); got != want || len(n.Members()) != len(model) {
				t.Fatalf("%s is %q among %d, want %q among %d", key, got, len(n.Members()), want, len(model))
			}
		}
	})
}

func TestEqual(t *testing.T) {
	for _, test := range []struct {
		a, b string
		want bool
	}{
		{`{"a":1,"b":["<"]}`, `{ "b": ["\u003c"], "a": 1 }`, true},
		{`9007199254740992`, `9007199254740993`, false},
		{`{"a":null}`, `{}`, false},
		{`{"a":null}`, `{"b":null}`, false},
		{`1`, `"1"`, false},
		{`[1,2]`, `[2,1]`, false},
	} {
		if got := Equal(parse(t, test.a), parse(t, test.b)); got != test.want {
			t.Errorf("Equal(%s, %s) = %t", test.a, test.b, got)
		}
	}
}

func values(depth int) *rapid.Generator[any] {
	scalars := rapid.SampledFrom([]any{nil, true, 0.0, 1.0, "", "<"})
	if depth == 0 {
		return scalars
	}
	return rapid.OneOf(scalars, rapid.SliceOfN(values(depth-1), 1, 3).AsAny(), objects(depth).AsAny())
}

func objects(depth int) *rapid.Generator[map[string]any] {
	return rapid.MapOfN(rapid.SampledFrom([]string{"a", "b/c", "~0", "-", "0"}), values(depth-1), 0, 4)
}

func TestDiffOfAnyTwoObjectsApplies(t *testing.T) {
	property.Check(t, 300, func(t *rapid.T) {
		before, _ := FromValue(objects(3).Draw(t, "before"))
		want := objects(3).Draw(t, "after")
		after, _ := FromValue(want)
		text := EncodePatch(Diff(before, after))
		patch, err := jsonpatch.DecodePatch(text)
		if err != nil {
			t.Fatal(err)
		}
		patched, err := patch.Apply(before.JSON())
		var got map[string]any
		if err != nil || json.Unmarshal(patched, &got) != nil || !cmp.Equal(want, got) {
			t.Fatalf("%s gives %s, %v", text, patched, err)
		}
	})
}
