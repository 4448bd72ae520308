package export_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/test/helpers/policies"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

type object = unstructured.Unstructured

// unmutated is a field manager that neither a policy nor the webhook acts on.
const unmutated = "plain"

// pair is one set of rules, installed both as policies and in the webhook.
type pair struct {
	*engines
	*lane
	rules           string
	policy, webhook string
	exported        []*policies.Policy
	tally
}

// tally counts comparisons, so that a test can show that it compared something.
// A write that is not valid without any rule is invalid, and is not compared.
type tally struct{ changed, unchanged, failed, invalid, stoodBack int }

var names atomic.Int64

func uniqueName(prefix string) string { return fmt.Sprint(prefix, names.Add(1)) }

// scenario is some rules, and comparisons to make with them.
type scenario struct {
	name, rules string
	compare     func(*testing.T, *pair)
}

// run installs scenarios a few at a time: the API server loads policies once a
// second, and tries each on every write.
func run(t *testing.T, scenarios []scenario) (total tally) {
	webhook := serveEngines(t)
	for batch := range slices.Chunk(scenarios, 10) {
		pairs := make([]*pair, len(batch))
		inParallel(t, "install", batch, func(t *testing.T, i int) { pairs[i] = webhook.install(t, batch[i].rules) })
		testenv.Must(t, policies.Await(t.Context(), api))
		inParallel(t, "compare", batch, func(t *testing.T, i int) {
			if pairs[i] == nil {
				t.Fatal("the rules were not installed")
			}
			batch[i].compare(t, pairs[i])
		})
		for _, p := range slices.DeleteFunc(pairs, func(p *pair) bool { return p == nil }) {
			total = tally{total.changed + p.changed, total.unchanged + p.unchanged, total.failed + p.failed, total.invalid + p.invalid, total.stoodBack + p.stoodBack}
			for _, policy := range p.exported {
				testenv.Must(t, policy.Delete(t.Context(), api))
			}
		}
	}
	t.Logf("comparisons: %+v", total)
	return total
}

// inParallel has a subtest for each scenario, which -run TestName//scenario selects.
func inParallel(t *testing.T, stage string, batch []scenario, test func(t *testing.T, i int)) {
	t.Run(stage, func(t *testing.T) {
		for i, s := range batch {
			t.Run(s.name, func(t *testing.T) {
				t.Parallel()
				test(t, i)
			})
		}
	})
}

func (e *engines) install(t *testing.T, rules string) *pair {
	t.Helper()
	p := &pair{engines: e, rules: rules, policy: uniqueName("policy-"), webhook: uniqueName(webhookLane)}
	var err error
	if p.exported, err = export(t, p.policy, rules); err != nil {
		t.Fatal(err)
	}
	var compiled library
	for _, policy := range p.exported {
		compiled = append(compiled, compilePolicy(t, policy))
		policy.OnlyFor(p.policy)
		testenv.Must(t, policy.Create(t.Context(), api))
	}
	p.lane = e.load(t, p.webhook, rules, compiled)
	return p
}

func export(t *testing.T, name, rules string) ([]*policies.Policy, error) {
	t.Helper()
	return policies.Export(t.Context(), "--name", name, "--crd", gadgetCRD, "--rules", writeRules(t, rules))
}

// wantChanges fails a test whose comparisons were all of objects left alone.
func (p *pair) wantChanges(t *testing.T) {
	t.Helper()
	if p.changed == 0 || p.failed > 0 {
		t.Errorf("comparisons: %+v; want some changed and none failed", p.tally)
	}
}

// optOutLabel is the default of export.
const optOutLabel = "kubegraft.io/ignore"

func (e *engines) load(t *testing.T, manager, rules string, compiled library) *lane {
	t.Helper()
	crd := &apiextensionsv1.CustomResourceDefinition{}
	testenv.Must(t, yaml.Unmarshal([]byte(readFile(t, gadgetCRD)), crd))
	parsed, err := engine.Parse("rules.yaml", []byte(rules), crd)
	if err != nil {
		t.Fatalf("%v\n%s", err, rules)
	}
	l := &lane{engine: engine.New(parsed, engine.Options{Namespaces: e, Objects: e, OptOutLabel: optOutLabel}), library: compiled}
	e.lanes.Store(manager, l)
	return l
}

func writeRules(t *testing.T, rules string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "rules.yaml")
	testenv.Must(t, os.WriteFile(file, []byte(rules), 0o600))
	return file
}

// mutations makes a file of rules from their specs, named in that order.
func mutations(specs ...string) string {
	var text strings.Builder
	for i, spec := range specs {
		fmt.Fprintf(&text, "---\n{apiVersion: kubegraft.io/v1alpha1, kind: Mutation, metadata: {name: rule-%d}, spec: {%s}}\n", i, spec)
	}
	return text.String()
}

// write creates the object or, if it has a resourceVersion, replaces it.
func write(ctx context.Context, manager string, o *object, dryRun ...string) (*object, error) {
	o = o.DeepCopy()
	// Policies are unavailable for a kind in the first seconds of its CRD.
	return o, retry.OnError(wait.Backoff{Steps: 600, Duration: 100 * time.Millisecond}, apierrors.IsServiceUnavailable, func() error {
		if o.GetResourceVersion() == "" {
			return api.Create(ctx, o, &client.CreateOptions{FieldManager: manager, DryRun: dryRun})
		}
		return api.Update(ctx, o, &client.UpdateOptions{FieldManager: manager, DryRun: dryRun})
	})
}

var (
	transitionTime = regexp.MustCompile(`"lastTransitionTime":"[^"]*"`)
	tokenVolume    = regexp.MustCompile(`kube-api-access-\w+`)
)

// try returns what would be stored, less what differs from write to write.
func try(t *testing.T, manager string, o *object) (*object, error) {
	t.Helper()
	stored, err := write(t.Context(), manager, o, "All")
	if err != nil {
		return nil, err
	}
	for _, field := range []string{"managedFields", "creationTimestamp", "generation"} {
		unstructured.RemoveNestedField(stored.Object, "metadata", field)
	}
	if stored.GetKind() == "Job" {
		for _, label := range generatedJobLabels { // See TestJobLabels.
			unstructured.RemoveNestedField(stored.Object, "metadata", "labels", label)
		}
	}
	text, err := json.Marshal(stored)
	testenv.Must(t, err)
	text = transitionTime.ReplaceAll(text, []byte(`"lastTransitionTime":null`))
	text = tokenVolume.ReplaceAll(text, []byte("kube-api-access-token"))
	testenv.Must(t, stored.UnmarshalJSON([]byte(strings.ReplaceAll(string(text), string(stored.GetUID()), "uid"))))
	return stored, nil
}

// through is try for a write that must succeed.
func through(t *testing.T, manager string, o *object) *object {
	t.Helper()
	stored, err := try(t, manager, o)
	testenv.Must(t, err)
	return stored
}

// compare makes one write both ways.
func (p *pair) compare(t *testing.T, what string, o *object) {
	t.Helper()
	p.failure.Store(nil)
	p.defaultStoodBack.Store(false)
	plain, plainErr := try(t, unmutated, o)
	if plainErr != nil {
		p.invalid++
		return
	}
	if o.GetKind() == pod.kind && o.GetResourceVersion() != "" && podEdit.MatchString(p.rules) {
		p.wantSpecKept(t, o, plain)
		return
	}
	want, wantErr := try(t, p.webhook, o)
	got, err := try(t, p.policy, o)
	if wantErr == nil {
		want = testenv.WithoutRecords(want) // A policy keeps no record.
		takeOutTemplateEdits(t, want, plain)
	}
	failure, difference := p.failure.Load(), p.difference.Swap(nil)
	report := func(format string, args ...any) {
		t.Helper()
		sent, _ := json.Marshal(o)
		if failure != nil {
			what += ", where a rule failed in the webhook (" + *failure + ")"
		}
		t.Fatalf("%s: %.3000s\nrules:\n%s\nsent: %.6000s", what, fmt.Sprintf(format, args...), p.rules, sent)
	}
	bothDeny := failure != nil && wantErr != nil && err != nil && strings.Contains(err.Error(), "with binding")
	switch {
	case bothDeny:
	case wantErr != nil || err != nil:
		report("the webhook gave %v, and the policy %s", wantErr, shortened(fmt.Sprint(err)))
	case !cmp.Equal(want, got):
		report("(-webhook +policy)\n%s", cmp.Diff(want, got))
	case difference != nil:
		report("in the newer library: %s", shortened(*difference))
	}
	switch {
	case failure != nil:
		p.failed++
	case cmp.Equal(plain, want):
		p.unchanged++
	default:
		p.changed++
		if o.GetResourceVersion() == "" {
			p.wantSettled(t, got)
		}
	}
	if p.defaultStoodBack.Load() {
		p.stoodBack++
	}
}

// takeOutTemplateEdits undoes what the webhook wrote into a pod template, which a policy must leave as it was sent.
func takeOutTemplateEdits(t *testing.T, mutated, plain *object) {
	t.Helper()
	for _, path := range templatePaths {
		if template, found, _ := unstructured.NestedFieldNoCopy(plain.Object, path...); found {
			testenv.Must(t, unstructured.SetNestedField(mutated.Object, template, path...))
		}
	}
}

// podEdit finds a step that edits a pod, in flow or in block style.
var podEdit = regexp.MustCompile(`target: |(default|set):\s+\{?spec:|(each: |remove: \["?)spec\.`)

// wantSpecKept is for an update of a Pod. The webhook makes the pod edits that it still can, and a policy makes none.
func (p *pair) wantSpecKept(t *testing.T, o, plain *object) {
	t.Helper()
	got, err := try(t, p.policy, o)
	if err != nil && strings.Contains(p.rules, "onError: Deny") && strings.Contains(err.Error(), "with binding") {
		return
	}
	testenv.Must(t, err)
	if diff := cmp.Diff(plain.Object["spec"], got.Object["spec"]); diff != "" {
		t.Fatalf("an update changed the Pod's spec: %s\nrules:\n%s", diff, p.rules)
	}
}

// wantSettled sends the policy's output again, which must change nothing.
func (p *pair) wantSettled(t *testing.T, o *object) {
	t.Helper()
	o.SetUID("")
	want, err := try(t, unmutated, o)
	if err != nil {
		return // A Job's generated selector, say, cannot be sent.
	}
	if diff := cmp.Diff(want, through(t, p.policy, o)); diff != "" {
		t.Fatalf("a second pass: %s\nrules:\n%s", diff, p.rules)
	}
}

// shortened drops the expression that a policy's error quotes.
func shortened(message string) string {
	if _, cause, ok := strings.Cut(message, "resulted in error: "); ok {
		return cause
	}
	return message
}

// compareLife compares the creation of a manifest and then, for each field
// manager that may have stored it, the updates that clients make: an edit of the
// stored object, and replacing that with the manifest or with each of the later ones.
func (p *pair) compareLife(t *testing.T, creators []string, manifest *object, later ...*object) {
	t.Helper()
	p.compare(t, "create", manifest)
	for _, creator := range creators {
		first := manifest.DeepCopy()
		first.SetName(uniqueName(manifest.GetName() + "-"))
		stored, err := write(t.Context(), creator, first)
		if err != nil {
			continue // The manifest is not valid, or a rule denies it.
		}
		edited := stored.DeepCopy()
		testenv.Must(t, unstructured.SetNestedField(edited.Object, "true", "metadata", "labels", "edited"))
		p.compare(t, "edit what "+creator+" stored", edited)
		for i, next := range append([]*object{manifest}, later...) {
			next = next.DeepCopy()
			next.SetName(stored.GetName())
			next.SetResourceVersion(stored.GetResourceVersion())
			p.compare(t, fmt.Sprintf("replace what %s stored with manifest %d", creator, i), next)
		}
	}
}

func (p *pair) creators() []string { return []string{unmutated, p.policy} }

// placed returns a copy of the object in a namespace, if its kind has them.
func placed(t *testing.T, o *object, namespace string) *object {
	t.Helper()
	o = o.DeepCopy()
	namespaced, err := api.IsObjectNamespaced(o)
	testenv.Must(t, err)
	if namespaced {
		o.SetNamespace(namespace)
	}
	return o
}
