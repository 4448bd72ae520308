//go:build !unit

package rulestore

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	discoveryclient "k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/cluster/discovery"
	"github.com/kubegraft/kubegraft/pkg/internal/server/lookupcache"
	"github.com/kubegraft/kubegraft/pkg/internal/server/registration"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// store is a Cluster that has the rule from-file in its files, and reads the API server with no cache.
type store struct {
	*Cluster
	t      *testing.T
	client client.Client
	// changes counts the calls of Changed.
	changes int
}

func newStore(t *testing.T, cluster *testenv.Cluster) *store {
	discoveryClient, err := discoveryclient.NewDiscoveryClientForConfig(cluster.Config)
	testenv.Must(t, err)
	dynamicClient, err := dynamic.NewForConfig(cluster.Config)
	testenv.Must(t, err)
	file := testenv.WriteFile(t, filepath.Join(t.TempDir(), "rules.yaml"), ruleText("from-file", labelling("Pod")))

	s := &store{t: t, client: cluster.Client}
	s.Cluster = NewCluster(ClusterOptions{
		Files: OpenFiles([]string{file}, nil),
		Mutations: &Mutations{
			Lifetime: t.Context(), Client: dynamicClient, CRDs: cluster.Client,
			SpecChanged: func() {}, StatusChanged: func() {},
		},
		Cache: cluster.Client, Live: cluster.Client,
		Schemas: discovery.NewReader(discoveryClient.RESTClient()),
		Lookups: lookupcache.New(lookupcache.Options{}),
		Changed: func(*Snapshot) { s.changes++ },
	})
	testenv.Must(t, s.Sync(t.Context()))
	return s
}

func (s *store) create(text string) *unstructured.Unstructured {
	s.t.Helper()
	object := testenv.Object(s.t, text)
	testenv.Must(s.t, s.client.Create(s.t.Context(), object))
	s.t.Cleanup(func() { testenv.Must(s.t, client.IgnoreNotFound(s.client.Delete(context.Background(), object))) })
	return object
}

// sync waits until the watch has every Mutation as it is stored, and then calls Sync once.
func (s *store) sync() *Snapshot {
	s.t.Helper()
	stored, err := s.options.Mutations.resource().List(s.t.Context(), metav1.ListOptions{})
	testenv.Must(s.t, err)
	want := map[string]string{}
	for _, m := range stored.Items {
		want[m.GetName()] = m.GetResourceVersion()
	}
	testenv.Eventually(s.t, func() error {
		got := map[string]string{}
		for _, m := range s.options.Mutations.list() {
			got[m.GetName()] = m.GetResourceVersion()
		}
		if diff := cmp.Diff(want, got); diff != "" {
			return fmt.Errorf("the watch is behind:\n%s", diff)
		}
		return nil
	})
	testenv.Must(s.t, s.Sync(s.t.Context()))
	return s.Latest()
}

const (
	widgetCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
  spec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema:
      {type: object, properties: {spec: {type: object, properties: {size: {type: integer}}}}}}}]}}`
	scaleWidgetsToo = `{match: {kinds: [Deployment, example.com/Widget]}, steps: [{set: {spec: {replicas: 2}}}]}`
	misspelt        = `{match: {kinds: [Pod]}, steps: [{set: {spec: {hostnam: a}}}]}`
)

func TestInACluster(t *testing.T) {
	cluster := testenv.StartCluster(t, testenv.Options{CRDs: []string{testenv.MutationCRD}})
	t.Run("each Mutation has its own verdict", func(t *testing.T) { testVerdicts(t, newStore(t, cluster)) })
	t.Run("only what has changed is compiled again", func(t *testing.T) { testReuse(t, newStore(t, cluster)) })
	t.Run("a write is validated", func(t *testing.T) { testValidate(t, newStore(t, cluster)) })
	t.Run("the status is reported", func(t *testing.T) { testReport(t, newStore(t, cluster)) })
	t.Run("a rule is checked again when its CRD comes", func(t *testing.T) { testLateCRD(t, newStore(t, cluster)) })
}

func testVerdicts(t *testing.T, s *store) {
	good := s.create(ruleText("good", labelling("Secret")))
	s.create(ruleText("from-file", labelling("Secret")))
	s.create(ruleText("misspelt", misspelt))
	s.create(ruleText("undecodable", `{order: 2147483648, match: {kinds: [Pod]}, steps: [{remove: [spec.hostname]}]}`))
	wantRules(t, s.sync().Set, "from-file on Pod", "good on Secret")
	if s.Errors() != 3 || s.FileErrors() != 0 {
		t.Errorf("there are %d errors, and %d in the files; want 3 and 0", s.Errors(), s.FileErrors())
	}

	// Unlike a rule in a file, a Mutation has no last good version.
	good.Object["spec"] = testenv.Object(t, ruleText("good", misspelt)).Object["spec"]
	testenv.Must(t, s.client.Update(t.Context(), good))
	wantRules(t, s.sync().Set, "from-file on Pod")
}

func testReuse(t *testing.T, s *store) {
	first := s.create(ruleText("a", labelling("Pod")))
	compiled := s.sync().Set.Rules()[0]
	changes := s.changes

	first.SetLabels(map[string]string{"only": "metadata"})
	testenv.Must(t, s.client.Update(t.Context(), first))
	s.sync()
	if s.changes != changes {
		t.Error("a new label on a Mutation made a new set of rules")
	}

	s.create(ruleText("b", labelling("Pod")))
	set := s.sync().Set
	wantRules(t, set, "a on Pod", "b on Pod", "from-file on Pod")
	if set.Rules()[0] != compiled {
		t.Error("a Mutation that had not changed was compiled again")
	}

	testenv.Must(t, s.client.Delete(t.Context(), first))
	wantRules(t, s.sync().Set, "b on Pod", "from-file on Pod")
}

func testLateCRD(t *testing.T, s *store) {
	s.create(ruleText("scale", scaleWidgetsToo))
	wantRules(t, s.sync().Set, "from-file on Pod", "scale on Deployment, example.com/Widget")
	s.create(widgetCRD)
	wantRules(t, s.sync().Set, "from-file on Pod", "scale on Deployment")
}

func testReport(t *testing.T, s *store) {
	s.create(ruleText("good", labelling("Secret")))
	s.create(ruleText("from-file", labelling("Secret")))
	s.create(ruleText("misspelt", misspelt))
	snapshot := s.sync()
	s.create(ruleText("unseen", labelling("Secret")))
	s.sync()

	registrar := &registration.Registrar{Client: s.client, Name: "absent"}
	coverage, err := registrar.Inspect(t.Context(), snapshot.Set, registration.Identity{})
	testenv.Must(t, err)
	reporter := &Reporter{Mutations: s.options.Mutations, Writer: s.client.Status()}
	testenv.Must(t, reporter.Report(t.Context(), snapshot, coverage))

	var mutations v1alpha1.MutationList
	testenv.Must(t, s.client.List(t.Context(), &mutations))
	got := map[string]string{}
	for _, m := range mutations.Items {
		if ready := meta.FindStatusCondition(m.Status.Conditions, v1alpha1.ConditionReady); ready != nil {
			got[m.Name] = fmt.Sprintf("%s %s at generation %d", ready.Status, ready.Reason, ready.ObservedGeneration)
		}
	}
	want := map[string]string{
		"good":      "False NotRegistered at generation 1",
		"from-file": "False NameTaken at generation 1",
		"misspelt":  "False Invalid at generation 1",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("Ready conditions (-want +got):\n%s", diff)
	}
}

func testValidate(t *testing.T, s *store) {
	raw := func(object any) runtime.RawExtension {
		text, err := json.Marshal(object)
		testenv.Must(t, err)
		return runtime.RawExtension{Raw: text}
	}
	mutation := func(name, spec string) runtime.RawExtension { return raw(testenv.Object(t, ruleText(name, spec))) }
	files := func(data map[string]string) runtime.RawExtension { return raw(corev1.ConfigMap{Data: data}) }
	goodFile, badFile := ruleText("a", labelling("Pod")), ruleText("b", misspelt)

	tests := map[string]struct {
		kind              string
		object, oldObject runtime.RawExtension
		allowed           bool
		// wantText is in the denial or the warnings. If it is empty, there are none.
		wantText string
	}{
		"a good Mutation":    {kind: "Mutation", object: mutation("a", labelling("Pod")), allowed: true},
		"a bad one":          {kind: "Mutation", object: mutation("a", misspelt), wantText: `unknown field "hostnam"`},
		"a bad edit":         {kind: "Mutation", object: mutation("a", misspelt), oldObject: mutation("a", labelling("Pod")), wantText: "hostnam"},
		"a bad spec, kept":   {kind: "Mutation", object: mutation("a", misspelt), oldObject: mutation("a", misspelt), allowed: true},
		"a name in a file":   {kind: "Mutation", object: mutation("from-file", labelling("Pod")), allowed: true, wantText: "runs instead"},
		"a kind with no CRD": {kind: "Mutation", object: mutation("a", labelling("example.com/Absent")), allowed: true, wantText: "No CRD defines"},
		"a bad rule file":    {kind: "ConfigMap", object: files(map[string]string{"b.yaml": badFile}), wantText: "b.yaml:2"},
		"a good file beside a bad one that is kept": {
			kind:      "ConfigMap",
			object:    files(map[string]string{"a.yaml": goodFile, "b.yaml": badFile}),
			oldObject: files(map[string]string{"b.yaml": badFile}),
			allowed:   true,
		},
	}
	for name, test := range tests {
		request := admissionv1.AdmissionRequest{Kind: metav1.GroupVersionKind{Kind: test.kind}, Object: test.object, OldObject: test.oldObject}
		response := s.Validate(t.Context(), admission.Request{AdmissionRequest: request})
		text := response.Result.Message + strings.Join(response.Warnings, "\n")
		unwantedText := test.wantText == "" && text != ""
		if response.Allowed != test.allowed || unwantedText || !strings.Contains(text, test.wantText) {
			t.Errorf("%s: allowed is %t, with %q; want %t, with %q", name, response.Allowed, text, test.allowed, test.wantText)
		}
	}
}
