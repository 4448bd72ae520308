package engine

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// doubling returns a rule with the variables v0 to v40, each of which is made from the one before it, called V.
func doubling(next, when string) string {
	variables := []string{`{"name": "v0", "expression": "[1]"}`}
	for i := range 40 {
		expression := strings.ReplaceAll(next, "V", fmt.Sprint("variables.v", i))
		variables = append(variables, fmt.Sprintf(`{"name": "v%d", "expression": %q}`, i+1, expression))
	}
	return fmt.Sprintf(`{"match": {"kinds": ["Pod"], "when": %q}, "variables": [%s], "steps": [{"set": {"metadata": {"labels": {"a": "b"}}}}]}`,
		strings.ReplaceAll(when, "V", "variables.v40"), strings.Join(variables, ","))
}

func TestAValueThatDoublesAtNoCostFailsItsRule(t *testing.T) {
	for _, test := range []struct{ next, when string }{
		{"V + V", "2 in V"},
		{"cel.bind(a, V, a + a)", "2 in V"},
		{"dyn(V) + dyn(V)", "2 in V"},
		{"dyn([V, V])", "V == V"},
		{"dyn({'a': V, 'b': V})", "V != V"},
		{"dyn([V, V])", "V in [V]"},
	} {
		result := mutate(t, withRules(t, Options{}, doubling(test.next, test.when)), newRequest(t, podWithImages("nginx"), nil))
		if said := strings.Join(result.Warnings, " "); !strings.Contains(said, "over the CEL cost limit") {
			t.Errorf("%s, then %s: the warnings are %q", test.next, test.when, said)
		}
	}
}

func TestATypeThatDoublesDoesNotLoad(t *testing.T) {
	_, err := testCase{Rules: map[string]json.RawMessage{"a": json.RawMessage(doubling("{V: V}", "true"))}}.load()
	if err == nil || !strings.Contains(err.Error(), "too many maps and lists") {
		t.Errorf("got %v", err)
	}
}
