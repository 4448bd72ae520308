package history_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// A fleetKind is a custom kind that has a head's pod template, and one for each of its worker groups.
type fleetKind struct {
	kind string
	// idField is where a group has the text by which the test knows it.
	idField string
	// listType declares the list of groups.
	listType string
}

var fleetKinds = map[string]fleetKind{
	"an atomic list of named items":   {kind: "NamedFleet", idField: "groupName", listType: "x-kubernetes-list-type: atomic"},
	"an atomic list of unnamed items": {kind: "UnnamedFleet", idField: "zone", listType: "x-kubernetes-list-type: atomic"},
	"a list with keys":                {kind: "KeyedFleet", idField: "id", listType: "x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id]"},
}

// install creates the CRD. Like most, it declares no keys for the lists inside a template.
func (k fleetKind) install(t *testing.T) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	const anything = "{type: object, x-kubernetes-preserve-unknown-fields: true}"
	const template = `{type: object, properties: {metadata: ` + anything + `,
spec: {type: object, properties: {hostname: {type: string}, containers: {type: array, items: ` + anything + `}}}}}`
	manifest := testenv.Object(t, fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[1]ss.example.com},
spec: {group: example.com, scope: Namespaced, names: {kind: %[2]s, plural: %[1]ss}, versions: [{name: v1, served: true, storage: true,
schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {head: %[5]s,
workerGroups: {type: array, %[4]s, items: {type: object, required: [%[3]s],
properties: {%[3]s: {type: string}, replicas: {type: integer}, template: %[5]s}}}}}}}}}]}}`,
		strings.ToLower(k.kind), k.kind, k.idField, k.listType, template))
	var crd apiextensionsv1.CustomResourceDefinition
	testenv.Must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(manifest.Object, &crd))
	testenv.Must(t, client.IgnoreAlreadyExists(cluster.Client.Create(t.Context(), manifest)))
	testenv.Eventually(t, func() error {
		probe := testenv.Object(t, "{apiVersion: example.com/v1, kind: "+k.kind+", metadata: {name: probe, namespace: default}}")
		return cluster.Client.Create(t.Context(), probe, client.DryRunAll)
	})
	return &crd
}

type workerGroup struct {
	id, image string
	replicas  int
}

// A fleet is one object of a fleetKind.
type fleet struct {
	*namespace
	fleetKind
	crd *apiextensionsv1.CustomResourceDefinition
}

func (f fleet) manifestWith(groups ...workerGroup) *unstructured.Unstructured {
	const template = "{spec: {containers: [{name: app, image: %s}]}}"
	var items []string
	for _, g := range groups {
		items = append(items, fmt.Sprintf("{%s: %s, replicas: %d, template: "+template+"}", f.idField, g.id, g.replicas, g.image))
	}
	return f.manifest(fmt.Sprintf("{apiVersion: example.com/v1, kind: %s, metadata: {name: web}, spec: {head: "+template+", workerGroups: [%s]}}",
		f.kind, "head", strings.Join(items, ", ")))
}

// useMirror has the head and the workers pull from a host, and tells them of it. With no host there are no rules.
func (f fleet) useMirror(host string) {
	f.t.Helper()
	compiled, err := engine.Compile(nil, f.crd)
	if host != "" {
		var text strings.Builder
		for name, path := range map[string]string{"head": "spec.head", "workers": "spec.workerGroups[*].template"} {
			fmt.Fprintf(&text, `---
{apiVersion: kubegraft.io/v1alpha1, kind: Mutation, metadata: {name: %s}, spec: {match: {kinds: [example.com/%s]}, podTemplatePath: %q, steps: [
{target: Containers, set: {image: {$cel: "images.mirror(self.image, '%[4]s')"}}}, {target: Pod, default: {spec: {hostname: %[5]s}}}]}}
`, name, f.kind, path, host, strings.TrimSuffix(host, ".example"))
		}
		compiled, err = engine.Parse("rules.yaml", []byte(text.String()), f.crd)
	}
	testenv.Must(f.t, err)
	f.kubegraft.Store(new(mutatorFunc(engine.New(compiled, engine.Options{}).Mutate)))
}

// templates returns the stored templates by the IDs of their groups, and the head's as "head".
func (f fleet) templates() map[string]map[string]any {
	spec := f.get(f.manifestWith()).Object["spec"]
	templates := map[string]map[string]any{"head": field(spec, "head").(map[string]any)}
	for _, group := range field(spec, "workerGroups").([]any) {
		templates[field(group, f.idField).(string)] = field(group, "template").(map[string]any)
	}
	return templates
}

// wantOnlyChanged makes a write, and requires each template that it does not name to be exactly as it was.
func (f fleet) wantOnlyChanged(what string, write func(), changed ...string) {
	f.t.Helper()
	before := f.templates()
	write()
	for id, after := range f.templates() {
		if diff := cmp.Diff(before[id], after); diff != "" && !slices.Contains(changed, id) {
			f.t.Fatalf("%s has changed the template of %s (-before +after):\n%s", what, id, diff)
		}
	}
}

// wantMirror requires a template to be what the rules for a host make of the user's image.
func (f fleet) wantMirror(id, host, image string) {
	f.t.Helper()
	template := f.templates()[id]
	if host == "" {
		wantField(f.t, template, "spec", fmt.Sprintf("{containers: [{name: app, image: %s}]}", image))
		wantNoRecord(f.t, template)
		return
	}
	wantField(f.t, template, "spec", fmt.Sprintf("{hostname: %s, containers: [{name: app, image: %s/docker.io/library/%s}]}",
		strings.TrimSuffix(host, ".example"), host, image))
	if !strings.Contains(recordIn(template), `"was":"`+image+`"`) {
		f.t.Errorf("the record of %s is %s", id, recordIn(template))
	}
}

func forEachFleet(t *testing.T, tools []tool, test func(*testing.T, fleet, tool)) {
	t.Parallel()
	for name, kind := range fleetKinds {
		t.Run(name, func(t *testing.T) {
			crd := kind.install(t)
			forEachTool(t, tools, func(t *testing.T, tool tool) {
				test(t, fleet{namespace: newNamespace(t), fleetKind: kind, crd: crd}, tool)
			})
		})
	}
}

func TestEachTemplateInAListHasItsOwnRollout(t *testing.T) {
	forEachFleet(t, allTools, func(_ *testing.T, f fleet, tool tool) {
		sending := func(groups ...workerGroup) func() { return func() { f.send(tool, f.manifestWith(groups...)) } }
		a, b, c := workerGroup{"a", "ray", 1}, workerGroup{"b", "ray", 2}, workerGroup{"c", "ray", 1}
		f.useMirror("old.example")
		f.namespace.install(tool, f.manifestWith(a, b))
		f.wantMirror("head", "old.example", "head")
		f.wantMirror("a", "old.example", "ray")
		f.wantMirror("b", "old.example", "ray")
		f.wantOnlyChanged("the same manifest", sending(a, b))

		f.useMirror("new.example")
		f.wantOnlyChanged("the same manifest under a changed rule", sending(a, b))
		f.wantOnlyChanged("a new group", sending(c, a, b), "c")
		f.wantMirror("c", "new.example", "ray")
		a.replicas = 2
		f.wantOnlyChanged("scaling and reordering", sending(b, a, c))
		b.image = "cuda"
		f.wantOnlyChanged("a new image", sending(b, a, c), "b")
		f.wantMirror("b", "new.example", "cuda")

		f.useMirror("")
		f.wantOnlyChanged("removing a group under no rule", sending(a, c))
		c.image = "cuda"
		f.wantOnlyChanged("a new image under no rule", sending(a, c), "c")
		f.wantMirror("c", "", "cuda")
		f.wantMirror("a", "old.example", "ray")
	})
}

func TestPatchesOfAListOfTemplates(t *testing.T) {
	forEachFleet(t, []tool{clientSideApply, serverSideApply}, func(t *testing.T, f fleet, tool tool) {
		patching := func(op, path string, value any) func() {
			operation := map[string]any{"op": op, "path": "/spec/workerGroups/" + path, "value": value, "from": "/spec/workerGroups/1"}
			patch, err := json.Marshal([]any{operation})
			testenv.Must(t, err)
			return func() { f.kubectl("patch", f.kind, "web", "--type=json", "--patch", string(patch)) }
		}
		f.useMirror("old.example")
		f.namespace.install(tool, f.manifestWith(workerGroup{"a", "ray", 1}, workerGroup{"b", "cuda", 1}))

		f.useMirror("new.example")
		f.wantOnlyChanged("scaling", patching("replace", "0/replicas", 5))
		f.wantOnlyChanged("moving a group", patching("move", "0", nil))
		f.wantOnlyChanged("a restart", patching("add", "0/template/metadata/annotations/restarted", "now"), "b")
		f.wantMirror("b", "new.example", "cuda")

		f.useMirror("")
		f.wantOnlyChanged("a restart under no rule", patching("add", "1/template/metadata/annotations/restarted", "now"), "a")
		f.wantMirror("a", "", "ray")
	})
}

func TestAPodGetsTheRecordOfItsTemplateInAList(t *testing.T) {
	t.Parallel()
	f := fleet{namespace: newNamespace(t), fleetKind: fleetKinds["an atomic list of named items"]}
	f.crd = f.fleetKind.install(t)
	f.useMirror("old.example")
	f.create(f.manifestWith(workerGroup{"a", "ray", 1}, workerGroup{"b", "cuda", 1}))

	f.setRules(rule("workers", "Pod", `{target: Containers, set: {image: {$cel: "images.mirror(self.image, 'new.example')"}}}`))
	pod := &unstructured.Unstructured{Object: f.templates()["b"]}
	pod.SetAPIVersion("v1")
	pod.SetKind("Pod")
	pod.SetNamespace(f.name)
	pod.SetName("worker")
	created := f.create(pod)
	wantApp(t, created, "image", "new.example/docker.io/library/cuda")
	wantField(t, created.Object, "spec.hostname", "old")
}
