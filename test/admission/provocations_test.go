package admission_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/webhook"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// provocation is an entry of testdata/provocations.yaml.
type provocation struct {
	// Step is a whole step. Target and Write are one that lacks its verb.
	Step   map[string]any
	Target string
	Write  map[string]any

	Object               *unstructured.Unstructured
	Kind                 string
	Spec, Pod, Container map[string]any

	Says string
}

func (p provocation) manifest(t *testing.T, namespace string) *unstructured.Unstructured {
	t.Helper()
	if p.Object != nil {
		object := p.Object.DeepCopy()
		object.SetName("web")
		return placed(t, object, namespace)
	}
	container := map[string]any{"name": "app", "image": "nginx"}
	maps.Copy(container, p.Container)
	podSpec := map[string]any{"containers": []any{container}}
	maps.Copy(podSpec, p.Pod)
	text := toJSON(t, podSpec)

	w := workloads[slices.IndexFunc(workloads, func(w workload) bool { return w.kind == cmp.Or(p.Kind, "Pod") })]
	object := w.manifest(t, namespace, text[1:len(text)-1])
	maps.Copy(object.Object["spec"].(map[string]any), p.Spec)
	return object
}

func toJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	testenv.Must(t, err)
	return string(text)
}

// besideALabelRule loads a rule of one step, and another rule that must apply whatever becomes of it.
func besideALabelRule(t *testing.T, kind string, step map[string]any) (*engine.Rules, error) {
	t.Helper()
	const rule = "---\n{apiVersion: kubegraft.io/v1alpha1, kind: Mutation, metadata: {name: %s}, spec: {match: {kinds: [%s]}, steps: [%s]}}\n"
	text := fmt.Sprintf(rule, "provoking", kind, toJSON(t, step)) + fmt.Sprintf(rule, "team", kind, "{set: {metadata: {labels: {team: a}}}}")
	return engine.Parse("rules.yaml", []byte(text))
}

// switchboard lets one registration serve many rule sets in turn, and keeps the latest result.
type switchboard struct {
	engine atomic.Pointer[engine.Engine]
	result atomic.Pointer[engine.Result]
}

func (s *switchboard) Mutate(ctx context.Context, request *admissionv1.AdmissionRequest) (engine.Result, error) {
	mutator := s.engine.Load()
	if mutator == nil {
		return engine.Result{}, nil
	}
	result, err := mutator.Mutate(ctx, request)
	s.result.Store(&result)
	return result, err
}

// provoke requires that the step changes nothing, that the other rule applies, and that the write is accepted.
func (s *switchboard) provoke(t *testing.T, manifest *unstructured.Unstructured, step map[string]any) engine.RuleTrace {
	t.Helper()
	s.engine.Store(nil)
	want := manifest.DeepCopy()
	want.SetLabels(map[string]string{"team": "a"})
	want = create(t, want, client.DryRunAll)

	rules, err := besideALabelRule(t, manifest.GetKind(), step)
	testenv.Must(t, err)
	s.engine.Store(engine.New(rules, engine.Options{}))
	got := create(t, manifest, client.DryRunAll)
	for _, object := range []*unstructured.Unstructured{want, got} {
		// A Job that has no labels takes its template's.
		object.SetLabels(map[string]string{"team": object.GetLabels()["team"]})
	}
	wantSame(t, want, testenv.WithoutRecords(got))
	return s.result.Load().Trace[0]
}

func TestNoRuleGetsAValidWriteRefused(t *testing.T) {
	var provocations struct{ Refused, Either, Failed []provocation }
	text, err := os.ReadFile("testdata/provocations.yaml")
	testenv.Must(t, err)
	testenv.Must(t, yaml.UnmarshalStrict(text, &provocations))
	namespace, board := newNamespace(t), &switchboard{}
	cluster.Register(t, listen(t, webhook.NewHandler(board, webhook.Options{})))

	wantFailure := func(t *testing.T, p provocation, step map[string]any) {
		t.Helper()
		if trace := board.provoke(t, p.manifest(t, namespace), step); trace.Outcome != engine.Failed || !strings.Contains(trace.Reason, p.Says) {
			t.Errorf("%s gave %+v, want a failure that says %q", toJSON(t, step), trace, p.Says)
		}
	}
	for _, p := range provocations.Refused {
		t.Run("refused/"+p.Says, func(t *testing.T) {
			if _, err := besideALabelRule(t, "Pod", p.Step); err == nil || !strings.Contains(err.Error(), p.Says) {
				t.Errorf("%s gave %v, want a refusal that says %q", toJSON(t, p.Step), err, p.Says)
			}
		})
	}
	for _, p := range provocations.Either {
		t.Run("either/"+p.Says, func(t *testing.T) {
			target := cmp.Or(p.Target, "Object")
			trace := board.provoke(t, p.manifest(t, namespace), map[string]any{"target": target, "default": p.Write})
			if trace.Outcome != engine.Unchanged || len(trace.StoodBack) == 0 {
				t.Errorf("a default of %s gave %+v, want it to stand back", toJSON(t, p.Write), trace)
			}
			wantFailure(t, p, map[string]any{"target": target, "set": p.Write})
		})
	}
	for _, p := range provocations.Failed {
		t.Run("failed/"+p.Says, func(t *testing.T) { wantFailure(t, p, p.Step) })
	}
}
