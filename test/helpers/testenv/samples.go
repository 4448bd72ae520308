package testenv

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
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
	// Objects are what lookups find, and Images what registries say.
	Objects []*unstructured.Unstructured
	Images  []Image
}

// Image is an entry of a case's images.yaml.
type Image struct {
	Image       string            `json:"image"`
	Digest      string            `json:"digest"`
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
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

// NeedsChart reports whether a case runs only with what the chart sets up: the right to
// look objects up, a listed registry, or a webhook that is registered for a subresource.
func (s Sample) NeedsChart(c Case) bool {
	readsMore := func(c Case) bool { return c.Objects != nil || c.Images != nil }
	return c.Subresource() != "" || slices.ContainsFunc(s.Cases, readsMore)
}

// RuleWithoutEphemeral returns the rule's text as the cookbook tells users to edit it for export.
func (s Sample) RuleWithoutEphemeral(tb testing.TB) string {
	tb.Helper()
	text, err := os.ReadFile(s.RuleFile)
	Must(tb, err)
	return strings.ReplaceAll(string(text), ", Ephemeral]", "]")
}

// Subresource returns the one to which a client sends the case's input, or "".
func (c Case) Subresource() string {
	_, hasStatus := c.Input.Object["status"]
	_, isDebugged, _ := unstructured.NestedFieldNoCopy(c.Input.Object, "spec", "ephemeralContainers")
	switch {
	case c.Input.GetKind() == "Binding":
		return "binding"
	case isDebugged:
		return "ephemeralcontainers"
	case hasStatus:
		return "status"
	default:
		return ""
	}
}

func readCase(tb testing.TB, input string) Case {
	tb.Helper()
	text := func(role string) []byte {
		content, err := os.ReadFile(strings.TrimSuffix(input, "input.yaml") + role + ".yaml")
		if !errors.Is(err, fs.ErrNotExist) {
			Must(tb, err)
		}
		return content
	}
	object := func(role string) *unstructured.Unstructured {
		if content := text(role); content != nil {
			return Object(tb, string(content))
		}
		return nil
	}
	name, named := strings.CutSuffix(filepath.Base(input), ".input.yaml")
	if !named {
		name = "default"
	}
	c := Case{Name: name, Input: object("input"), Expected: object("expected"), Old: object("old"), Namespace: object("namespace")}
	c.Objects = objectsIn(tb, text("objects"))
	Must(tb, yaml.UnmarshalStrict(text("images"), &c.Images))
	return c
}

func objectsIn(tb testing.TB, text []byte) []*unstructured.Unstructured {
	tb.Helper()
	var objects []*unstructured.Unstructured
	decoder := utilyaml.NewYAMLToJSONDecoder(bytes.NewReader(text))
	for {
		object := &unstructured.Unstructured{}
		err := decoder.Decode(object)
		if errors.Is(err, io.EOF) {
			return objects
		}
		Must(tb, err)
		objects = append(objects, object)
	}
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
