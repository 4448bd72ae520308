package rule

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestADocumentThatCannotBeParsedHidesNoOther(t *testing.T) {
	named := func(name string) string {
		return strings.Replace(withMatch("kinds: [Pod]"), "name: r", "name: "+name, 1)
	}
	for _, broken := range []string{"spec: [\n", "a: \"open\n\n\n", "a: b\n c: d\n", "{\"a\": \n", "a: *absent\n", "a: b\na: c\n", "\ta\n"} {
		text := strings.Join([]string{named("a"), broken, named("b"), broken, broken, named("c")}, "---\n")
		definitions, err := Read("rules.yaml", []byte(text))
		var names []string
		for _, d := range definitions {
			names = append(names, d.Name())
		}
		if problems, _ := errors.AsType[Problems](err); len(problems) != 3 || !slices.Equal(names, []string{"a", "b", "c"}) {
			t.Fatalf("%q: got the rules %v and the error %v", broken, names, err)
		}
		if got, want := definitions[2].Problem(nil, "").Line, strings.Count(text, "\n")-3; got != want {
			t.Errorf("%q: the last rule is at line %d, want %d", broken, got, want)
		}
	}
}
