package livecommands

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func TestPatchByRules(t *testing.T) {
	s := newSpace(t, map[string]string{"team": "shop"})
	web := s.create(deployment)
	rules := ruleFile(t, mutation("team", `{match: {kinds: [Deployment], namespaceSelector: {matchLabels: {team: shop}}},
  steps: [{set: {metadata: {labels: {team: {$cel: namespaceObject.metadata.labels.team}}}}}]}`))

	if got := s.run("patch", "deploy/web", "--rules", rules).expect(t, 0, "deployment.apps/web patched"); strings.Contains(got.notes, "rollout") {
		t.Errorf("a label is said to start a rollout: %s", got.notes)
	}
	s.run("patch", "deployments.apps", "web", dnsPreset).expect(t, 0, "rollout")
	s.run("patch", "Deployment.v1.apps/web", dnsPreset, "--rules", rules).expect(t, 0, "unchanged")

	web = s.reread(web)
	options, _, _ := unstructured.NestedSlice(web.Object, "spec", "template", "spec", "dnsConfig", "options")
	if want := []any{map[string]any{"name": "single-request-reopen"}}; !cmp.Equal(want, options) || web.GetLabels()["team"] != "shop" {
		t.Errorf("options = %v and labels = %v, want %v and team=shop", options, web.GetLabels(), want)
	}
}

func TestPatchOfClusterScopedObjectKeepsText(t *testing.T) {
	const pattern = "${.PVC.namespace}/${.PVC.name}"
	s := newSpace(t, nil)
	class := s.create(`{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: nfs}, provisioner: example.com/nfs}`)
	s.run("patch", "sc/nfs", "--set", "metadata.annotations.path="+pattern).expect(t, 0)
	if got := s.reread(class).GetAnnotations()["path"]; got != pattern {
		t.Errorf("annotation = %q, want %q", got, pattern)
	}
}

func TestPatchWithUnknownMembersAndEscapes(t *testing.T) {
	s := newSpace(t, nil)
	settings := s.create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: x > y}}`)
	run(t, `[{"op": "test", "path": "/data/a", "value": "x > y", "why": "a"}, {"op": "test", "path": "/data/b", "value": null},
		{"op": "move", "from": "/data/a", "path": "/data/b"}]`,
		"patch", "cm/a", "--patch", "-", "--kubeconfig", s.kubeconfig, "-n", s.namespace).expect(t, 0, "patched")
	if diff := cmp.Diff(map[string]any{"b": "x > y"}, s.reread(settings).Object["data"]); diff != "" {
		t.Errorf("data (-want +got):\n%s", diff)
	}
}

func TestDryRun(t *testing.T) {
	s := newSpace(t, nil)
	web := s.create(deployment)
	readOnly := s.watched(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodGet {
			t.Errorf("a client dry run sent %s %s", r.Method, r.URL)
		}
		return false
	})
	got := readOnly.run("patch", "deploy/web", "--set", "spec.replicas=3", "--dry-run=client").expect(t, 0, "(client dry run)")
	want := `[{"op":"replace","path":"/spec/replicas","value":3},{"op":"replace","path":"/metadata/resourceVersion","value":"` + web.GetResourceVersion() + `"}]`
	if strings.TrimSpace(got.out) != want {
		t.Errorf("patch = %s, want %s", got.out, want)
	}

	got = s.run("patch", "deploy/web", "--set", "spec.replicas=3", "--dry-run=server", "-o", "diff").expect(t, 0, "(server dry run)")
	if !strings.Contains(got.out, "-  replicas: 1\n+  replicas: 3\n") {
		t.Errorf("diff = %s, want the change of replicas", got.out)
	}
	got = s.run("patch", "deploy/web", "--set", "spec.replicas=3", "--dry-run=server", "-o", "json").expect(t, 0)
	if generation := testenv.Object(t, got.out).GetGeneration(); generation != 2 {
		t.Errorf("generation = %d, want the server's answer, 2", generation)
	}
	s.run("patch", "deploy/web", "--set", "spec.replicas=-1", "--dry-run=server").expect(t, 2, "must be greater than or equal to 0")

	if s.reread(web).GetResourceVersion() != web.GetResourceVersion() {
		t.Error("a dry run changed the object")
	}
}

func TestPatchRefusals(t *testing.T) {
	s := newSpace(t, nil)
	objects := []*unstructured.Unstructured{s.create(deployment), s.create(job), s.create(pod), s.create(ownedReplicaSet), s.create(ksvc)}
	failing := ruleFile(t,
		mutation("fine", `{match: {kinds: [Deployment]}, steps: [{set: {metadata: {labels: {a: b}}}}]}`),
		mutation("failing", `{match: {kinds: [Deployment]}, steps: [{set: {metadata: {labels: {c: {$cel: object.metadata.labels.absent}}}}}]}`))
	const frozen = "cannot change once the object exists"
	tests := []struct {
		name string
		args []string
		says []string
	}{
		{"frozen, by rule", []string{"job/once", dnsPreset}, []string{"spec.template.spec.dnsConfig", frozen}},
		{"frozen, beside a free field", []string{"pod/solo", "--set=metadata.labels.a=b", "--set=spec.hostname=a"}, []string{"spec.hostname", frozen}},
		{"frozen, by patch", []string{"deploy/web", `--patch=[{"op": "add", "path": "/spec/selector/matchLabels/a", "value": "b"},
			{"op": "add", "path": "/spec/template/metadata/labels/a", "value": "b"}]`}, []string{"spec.selector", frozen}},
		{"a controller's template", []string{"rs/web-1", dnsPreset}, []string{"a controller owns"}},
		{"labels parted from the selector", []string{"deploy/web", "--set=spec.template.metadata.labels.app=other"}, []string{"selector"}},
		{"a rule that fails", []string{"deploy/web", "--rules", failing}, []string{"failing", "absent"}},
		{"a misspelt field", []string{"deploy/web", "--set=spec.replica=2"}, []string{`did you mean "replicas"`}},
		{"a misspelt field in a patch", []string{"deploy/web", `--patch=[{"op": "add", "path": "/spec/replica", "value": 2}]`}, []string{`deployment.apps/web: the API server refuses the result: strict decoding error: unknown field "spec.replica"`}},
		{"a field that the CRD lacks", []string{"ksvc/hello", "--set=spec.template.spec.timeout=2"}, []string{`unknown field "timeout"`}},
		{"a failed test", []string{"deploy/web", `--patch=[{"op": "test", "path": "/spec/replicas", "value": 2}]`}, []string{"operation 1", "the test fails"}},
		{"a precondition of the patch's own", []string{"deploy/web", `--patch=[{"op": "add", "path": "/metadata/resourceVersion", "value": "1"}]`}, []string{"is for resourceVersion 1"}},
		{"no such object", []string{"deploy/none", dnsPreset}, []string{`"none" not found`}},
		{"no such type", []string{"gadget/web", dnsPreset}, []string{`no resource type "gadget"`}},
		{"no name", []string{"deploy", dnsPreset}, []string{"TYPE/NAME"}},
		{"no rules", []string{"deploy/web", "--rules", ruleFile(t)}, []string{"found no rules"}},
		{"no change", []string{"deploy/web"}, []string{"--set"}},
		{"two sorts of change", []string{"deploy/web", dnsPreset, "--set=spec.replicas=2"}, []string{"one of"}},
		{"a bad dry run", []string{"deploy/web", dnsPreset, "--dry-run=maybe"}, []string{"client or server"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got := s.run(append([]string{"patch"}, test.args...)...).expect(t, 2, test.says...); got.out != "" {
				t.Errorf("output = %q, want none", got.out)
			}
		})
	}
	for _, object := range objects {
		if s.reread(object).GetResourceVersion() != object.GetResourceVersion() {
			t.Errorf("%s was changed", object.GetKind())
		}
	}
}

func TestPatchOfWhatOnlyLooksFrozen(t *testing.T) {
	s := newSpace(t, nil)
	s.create(pod)
	s.run("patch", "pod/solo", "--set", "spec.containers[name=app].image=web:2").expect(t, 0, "patched", "restart")
	s.run("patch", "pod/solo", "--patch", `[{"op": "add", "path": "/spec/tolerations/-", "value": {"key": "a", "operator": "Exists"}}]`).expect(t, 0, "patched")

	s.create(strings.Replace(job, "spec: {template", "spec: {suspend: true, template", 1))
	s.run("patch", "job/once", "--set", "spec.template.spec.nodeSelector.disk=ssd").expect(t, 0, "patched")
}

func TestPatchThatTheServerIgnores(t *testing.T) {
	s := newSpace(t, nil)
	s.create(deployment)
	s.run("patch", "deploy/web", "--set", "status.replicas=2").expect(t, 0, "kept none of it")
}

func TestPatchPrintsCharactersThatYAMLCannotHoldRaw(t *testing.T) {
	const text = "a \u007f \u0085 z"
	s := newSpace(t, nil)
	s.create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}`)
	got := s.run("patch", "cm/a", "--set", "metadata.annotations.a="+text, "-o", "yaml").expect(t, 0)
	if printed := testenv.Object(t, got.out).GetAnnotations()["a"]; printed != text {
		t.Errorf("the output reads as %q, want %q", printed, text)
	}
}
