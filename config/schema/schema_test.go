package schema

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// validate checks each document of a rule file, as an editor does.
func validate(t *testing.T, text []byte) error {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile("mutation.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(text)); ; {
		var rule any
		if err := decoder.Decode(&rule); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(rule); err != nil {
			return err
		}
	}
}

func TestShippedRulesAreValid(t *testing.T) {
	for _, pattern := range []string{"../presets/*.yaml", "../samples/*/rule.yaml"} {
		files, err := filepath.Glob(pattern)
		if err != nil || len(files) == 0 {
			t.Fatalf("no files match %s: %v", pattern, err)
		}
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			if err := validate(t, text); err != nil {
				t.Errorf("%s: %v", file, err)
			}
		}
	}
}

func TestBadRulesAreInvalid(t *testing.T) {
	const good = `
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata: {name: a, labels: {team: a}}
spec:
  order: 1
  match: {kinds: [Pod], objectSelector: {matchLabels: {a: b}}}
  steps: [{target: Pod, set: {spec: {hostname: {$cel: self.metadata.name}}}}]
`
	if err := validate(t, []byte(good)); err != nil {
		t.Fatal(err)
	}
	tests := []struct{ name, old, new, want string }{
		{"unknown top-level field", "spec:\n", "specs: {}\nspec:\n", "'specs' not allowed"},
		{"unknown field of metadata", "labels: {team", "label: {team", "'label' not allowed"},
		{"unknown field of spec", "order:", "priority:", "'priority' not allowed"},
		{"unknown field of a selector", "matchLabels", "labels", "'labels' not allowed"},
		{"unknown field of a step", "target:", "on_:", "'on_' not allowed"},
		{"wrong version", "v1alpha1", "v1", "/apiVersion"},
		{"wrong kind", "kind: Mutation", "kind: Policy", "/kind"},
		{"no name", "name: a, ", "", "missing property 'name'"},
		{"bad name", "name: a,", "name: A_b,", "/metadata/name"},
		{"wrong type", "order: 1", "order: first", "/spec/order"},
		{"wrong enum", "target: Pod", "target: pod", "/target"},
		{"no kinds", "[Pod]", "[]", "/kinds"},
		{"two actions", "target: Pod", "remove: [spec.a]", "oneOf"},
		{"no action", "set:", "containers:", "oneOf"},
		{"null in a fragment", "{$cel: self.metadata.name}", "null", "/hostname"},
		{"$cel beside another key", "{$cel:", "{a: b, $cel:", "maxProperties"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			err := validate(t, []byte(strings.Replace(good, test.old, test.new, 1)))
			if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("error = %v, want one with %q", err, test.want)
			}
		})
	}
}
