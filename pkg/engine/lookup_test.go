package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// objectList has whole objects, as a cache that keeps too much would.
type objectList []json.RawMessage

func (l objectList) Get(_ context.Context, key ObjectKey) ([]byte, error) {
	for _, object := range l {
		var meta metav1.PartialObjectMetadata
		if err := json.Unmarshal(object, &meta); err != nil {
			return nil, err
		}
		if meta.GroupVersionKind().GroupKind() == key.Kind.GroupKind() && meta.Namespace == key.Namespace && meta.Name == key.Name {
			return object, nil
		}
	}
	return nil, nil
}

type objectsFunc func(context.Context, ObjectKey) ([]byte, error)

func (f objectsFunc) Get(ctx context.Context, key ObjectKey) ([]byte, error) { return f(ctx, key) }

// withRules compiles specs, each in JSON, that are named a, b and so on.
func withRules(t *testing.T, options Options, specs ...string) *Engine {
	t.Helper()
	c := testCase{Rules: map[string]json.RawMessage{}}
	for i, spec := range specs {
		c.Rules[string(rune('a'+i))] = json.RawMessage(spec)
	}
	rules, err := c.load()
	check(t, err)
	options.Recording = FollowRecord
	return New(rules, options)
}

// labelFromLookup is a rule that copies data.value of what it looks up into a label.
func labelFromLookup(kind, label, lookup string) string {
	return fmt.Sprintf(`{"match": {"kinds": [%q]}, "variables": [{"name": "found", "lookup": %s}],
		"steps": [{"set": {"metadata": {"labels": {%q: {"$cel": "variables.found.?data.?value"}}}}}]}`, kind, lookup, label)
}

const plainPod = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": {"containers": [{"name": "app", "image": "nginx"}]}}`

func TestAnObjectStaysTheSameThroughoutARequest(t *testing.T) {
	asked := 0
	changing := objectsFunc(func(context.Context, ObjectKey) ([]byte, error) {
		asked++
		return fmt.Appendf(nil, `{"data": {"value": "v%d"}}`, asked), nil
	})
	const lookup = `{"kind": "ConfigMap", "name": "settings"}`
	engine := withRules(t, Options{Objects: changing}, labelFromLookup("Pod", "a", lookup), labelFromLookup("Pod", "b", lookup))
	result := mutate(t, engine, newRequest(t, []byte(plainPod), nil))
	if want := `[{"op":"add","path":"/metadata/labels","value":{"a":"v1","b":"v1"}}]`; string(result.Patch) != want || asked != 1 {
		t.Errorf("after %d questions the patch is %s, want %s", asked, result.Patch, want)
	}
}

func TestNoTextInAnObjectChoosesAnotherNamespace(t *testing.T) {
	var keys []string
	spy := objectsFunc(func(_ context.Context, key ObjectKey) ([]byte, error) {
		keys = append(keys, key.Namespace+" "+key.Name)
		return nil, nil
	})
	const lookup = `{"kind": "ConfigMap", "optional": true, "name": {"$cel": "object.metadata.annotations.from"}}`
	engine := withRules(t, Options{Objects: spy}, labelFromLookup("Pod", "a", lookup), labelFromLookup("Namespace", "a", lookup))
	send := func(kind string, metadata map[string]any) {
		mutate(t, engine, newRequest(t, encode(t, map[string]any{"apiVersion": "v1", "kind": kind, "metadata": metadata}), nil))
	}
	for _, name := range []string{"", ".", "..", "other/x", "../../other/configmaps/x", "other%2Fx", strings.Repeat("x", 2000), "x"} {
		send("Pod", map[string]any{"name": "web", "namespace": "other", "annotations": map[string]string{"from": name}})
	}
	send("Namespace", map[string]any{"generateName": "other", "annotations": map[string]string{"from": "x"}})
	send("Namespace", map[string]any{"name": "own", "annotations": map[string]string{"from": "x"}})
	if diff := cmp.Diff([]string{"shop x", "own x"}, keys); diff != "" {
		t.Errorf("what was asked for (-want +got):\n%s", diff)
	}
}

func TestALookupThatHangsFailsItsRuleAlone(t *testing.T) {
	hanging := objectsFunc(func(ctx context.Context, _ ObjectKey) ([]byte, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	})
	engine := withRules(t, Options{Objects: hanging},
		labelFromLookup("Pod", "a", `{"kind": "ConfigMap", "name": "one"}`),
		labelFromLookup("Pod", "b", `{"kind": "ConfigMap", "name": "two"}`),
		`{"match": {"kinds": ["Pod"]}, "steps": [{"set": {"metadata": {"labels": {"c": "yes"}}}}]}`)
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		result, err := engine.Mutate(ctx, newRequest(t, []byte(plainPod), nil))
		check(t, err)
		if want := `[{"op":"add","path":"/metadata/labels","value":{"c":"yes"}}]`; string(result.Patch) != want {
			t.Errorf("the patch is %s, want %s", result.Patch, want)
		}
		if len(result.Warnings) != 2 || !strings.Contains(result.Warnings[1], "variables.found: the ConfigMap cannot be read") {
			t.Errorf("the warnings are %q, want the cause for each of the two lookups", result.Warnings)
		}
	})
}
