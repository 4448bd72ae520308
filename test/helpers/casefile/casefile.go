// Package casefile runs the table tests that are kept as YAML.
package casefile

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// Run has a subtest for each case in the files that match a pattern. A file has
// its cases by name under cases, and anchors for them to share under objects.
func Run[Case any](t *testing.T, pattern string, run func(Case, *testing.T)) {
	t.Helper()
	files, err := filepath.Glob(pattern)
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		var suite struct {
			Objects []json.RawMessage
			Cases   map[string]Case
		}
		text, err := os.ReadFile(file)
		if err = errors.Join(err, yaml.UnmarshalStrict(text, &suite)); err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		for name, c := range suite.Cases {
			t.Run(strings.TrimSuffix(filepath.Base(file), ".yaml")+"/"+name, func(t *testing.T) { run(c, t) })
		}
	}
}
