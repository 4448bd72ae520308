package testenv

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// Sample is a directory of config/samples.
type Sample struct {
	Name     string
	RuleFile string
	Cases    []Case
}

// Case is an object before and after a sample's rule.
type Case struct {
	// Name is "default" for input.yaml, and otherwise what stands before it.
	Name            string
	Input, Expected *unstructured.Unstructured
	// Old is the stored object if the case is an update, and otherwise nil.
	Old *unstructured.Unstructured
	// Namespace is nil unless the rule reads it.
	Namespace *unstructured.Unstructured
}

// Samples reads config/samples afresh, so the caller may change the objects.
func Samples(tb testing.TB) []Sample {
	tb.Helper()
	var samples []Sample
	for _, ruleFile := range glob(tb, Path("config/samples/*/rule.yaml")) {
		dir := filepath.Dir(ruleFile)
		sample := Sample{Name: filepath.Base(dir), RuleFile: ruleFile}
		for _, input := range glob(tb, filepath.Join(dir, "*input.yaml")) {
			sample.Cases = append(sample.Cases, readCase(tb, input))
		}
		samples = append(samples, sample)
	}
	return samples
}

func readCase(tb testing.TB, input string) Case {
	tb.Helper()
	read := func(role string) *unstructured.Unstructured {
		text, err := os.ReadFile(strings.TrimSuffix(input, "input.yaml") + role + ".yaml")
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		Must(tb, err)
		return Object(tb, string(text))
	}
	name, named := strings.CutSuffix(filepath.Base(input), ".input.yaml")
	if !named {
		name = "default"
	}
	return Case{Name: name, Input: read("input"), Expected: read("expected"), Old: read("old"), Namespace: read("namespace")}
}

// Object parses one Kubernetes object from YAML or JSON.
func Object(tb testing.TB, text string) *unstructured.Unstructured {
	tb.Helper()
	object := &unstructured.Unstructured{}
	Must(tb, yaml.UnmarshalStrict([]byte(text), object))
	return object
}

func glob(tb testing.TB, pattern string) []string {
	tb.Helper()
	files, err := filepath.Glob(pattern)
	Must(tb, err)
	if len(files) == 0 {
		tb.Fatalf("no file matches %s", pattern)
	}
	return files
}
