package history_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// templatePath returns where an object keeps its pod. That of a Pod is empty.
func templatePath(object *unstructured.Unstructured) []string {
	switch object.GetKind() {
	case "Pod":
		return nil
	case "CronJob":
		return []string{"spec", "jobTemplate", "spec", "template"}
	default:
		return []string{"spec", "template"}
	}
}

// templateOf returns the metadata and the spec of an object's pod, and not a copy of them.
func templateOf(object *unstructured.Unstructured) map[string]any {
	template, _ := field(object.Object, strings.Join(templatePath(object), ".")).(map[string]any)
	return template
}

// recordIn returns the record of an object or a template, or "" if it has none.
func recordIn(holder map[string]any) string {
	record, _, _ := unstructured.NestedString(holder, "metadata", "annotations", v1alpha1.EditsAnnotation)
	return record
}

// annotate sets an annotation of an object or a template.
func annotate(t *testing.T, holder map[string]any, key, value string) {
	t.Helper()
	testenv.Must(t, unstructured.SetNestedField(holder, value, "metadata", "annotations", key))
}

// field returns the value at a dotted path, or nil. In a list, a segment is the name of an item.
func field(value any, path string) any {
	if path == "" {
		return value
	}
	segment, rest, _ := strings.Cut(path, ".")
	switch value := value.(type) {
	case map[string]any:
		return field(value[segment], rest)
	case []any:
		for _, item := range value {
			if field(item, "name") == segment {
				return field(item, rest)
			}
		}
	}
	return nil
}

// wantField compares the value at a path with one in YAML. Absent is null.
func wantField(t *testing.T, holder map[string]any, path, want string) {
	t.Helper()
	got, err := json.Marshal(field(holder, path))
	testenv.Must(t, err)
	wantJSON, err := yaml.YAMLToJSON([]byte(want))
	testenv.Must(t, err)
	if string(got) != string(wantJSON) {
		t.Errorf("%s = %s, want %s\nrecord: %s", path, got, wantJSON, recordIn(holder))
	}
}

// wantApp is wantField for a path that starts at the container named app.
func wantApp(t *testing.T, object *unstructured.Unstructured, path, want string) {
	t.Helper()
	wantField(t, templateOf(object), "spec.containers.app."+path, want)
}

// wantSame compares what two versions of an object have at a path.
func wantSame(t *testing.T, path string, before, after *unstructured.Unstructured) {
	t.Helper()
	if diff := cmp.Diff(field(before.Object, path), field(after.Object, path)); diff != "" {
		t.Errorf("%s of the %s has changed (-before +after):\n%s", path, before.GetKind(), diff)
	}
}

// wantNoRollout requires the very same template, its record included.
func wantNoRollout(t *testing.T, before, after *unstructured.Unstructured) {
	t.Helper()
	wantSame(t, strings.Join(templatePath(before), "."), before, after)
}

func wantNoRecord(t *testing.T, holder map[string]any) {
	t.Helper()
	if record := recordIn(holder); record != "" {
		t.Errorf("there are no edits, but the record is %s", record)
	}
}
