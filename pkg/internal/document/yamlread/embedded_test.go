package yamlread

import (
	"fmt"
	"strings"
	"testing"
)

func TestReadEmbedded(t *testing.T) {
	for text, want := range map[string]string{
		"":                                 `null`,
		"---\na: 1\n---\n":                 `{"a":1}`,
		`{"a": "\/\ud83d\ude00"}`:          `{"a":"/😀"}`,
		"[a, no]":                          `["a",false]`,
		"a: 1\na: 2":                       `{"a":2}`,
		"a: &a {b: 1}\nc: {<<: *a, d: *a}": `{"a":{"b":1},"c":{"b":1,"d":{"b":1}}}`,
	} {
		if got, err := ReadEmbedded([]byte(text)); err != nil || string(got.JSON()) != want {
			t.Errorf("%q: got %s, %v; want %s", text, got.JSON(), err, want)
		}
	}
}

func TestReadEmbeddedRefuses(t *testing.T) {
	var doubling, keys strings.Builder
	doubling.WriteString("a0: &a0 [x]\n")
	for i := range 40 {
		fmt.Fprintf(&doubling, "a%d: &a%d [*a%d, *a%d]\n", i+1, i+1, i, i)
	}
	for i := range 1000 {
		fmt.Fprintf(&keys, "k%d: 1, ", i)
	}
	for name, test := range map[string]struct{ text, want string }{
		"two documents":      {"a\n---\nb", "more than one"},
		"bad syntax":         {"a: 1\nb: [", "line 2"},
		"infinity":           {"a: 1\nb: .inf", "line 2"},
		"doubling aliases":   {doubling.String(), "copy more than"},
		"an alias of itself": {"&a [*a]", "copy more than"},
		"nested merges":      {strings.Repeat("{<<: ", 900) + "{" + keys.String() + strings.Repeat("}", 901), "copy more than"},
		"deep lists":         {strings.Repeat("[", 2000) + strings.Repeat("]", 2000), "nest more than"},
	} {
		if _, err := ReadEmbedded([]byte(test.text)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", name, err, test.want)
		}
	}
}
