// Package admission_test tests what rules and guards do to the writes that a real API
// server sends to kubegraft. Its tests share one cluster and register webhooks in
// it, so they run one at a time.
package admission_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

var cluster *testenv.Cluster

func TestMain(m *testing.M) {
	var err error
	cluster, err = testenv.NewCluster(context.Background(), testenv.Options{
		CRDs: []string{testenv.KnativeCRD},
		// Envtest turns off the plugin that mounts tokens, but it meets our patches in real clusters.
		APIServerFlags: map[string]string{"disable-admission-plugins": ""},
	})
	if err != nil {
		log.Fatal(err)
	}
	m.Run()
	if err := cluster.Stop(); err != nil {
		log.Fatal(err)
	}
}

// newNamespace makes a namespace in which Pods can be created. They get no
// token unless they ask, since its volume has a random name.
func newNamespace(t *testing.T) string {
	t.Helper()
	name := cluster.Namespace(t, nil)
	testenv.Must(t, cluster.Client.Create(t.Context(), &corev1.ServiceAccount{
		ObjectMeta:                   metav1.ObjectMeta{Namespace: name, Name: "default"},
		AutomountServiceAccountToken: new(false),
	}))
	return name
}

// serve runs kubegraft and has the API server call it until the test ends.
func serve(t *testing.T, args ...string) {
	t.Helper()
	cluster.Register(t, testenv.Serve(t, args...).Endpoint)
}

// ruleFile writes a rule with the given spec, and returns its path.
func ruleFile(t *testing.T, spec string) string {
	t.Helper()
	return namedRuleFile(t, "test", spec)
}

func namedRuleFile(t *testing.T, name, spec string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "rule.yaml")
	text := "apiVersion: kubegraft.io/v1alpha1\nkind: Mutation\nmetadata: {name: " + name + "}\nspec:" + strings.ReplaceAll(spec, "\n", "\n  ")
	testenv.Must(t, os.WriteFile(file, []byte(text), 0o600))
	return file
}

// placed returns a copy of a manifest in a namespace or, if it is
// cluster-scoped, with a name that no other test uses.
func placed(t *testing.T, manifest *unstructured.Unstructured, namespace string) *unstructured.Unstructured {
	t.Helper()
	object := manifest.DeepCopy()
	namespaced, err := cluster.Client.IsObjectNamespaced(object)
	testenv.Must(t, err)
	if namespaced {
		object.SetNamespace(namespace)
	} else {
		object.SetName(object.GetName() + "-" + namespace)
	}
	return object
}

// create returns what the API server makes of a manifest.
func create(t *testing.T, manifest *unstructured.Unstructured, options ...client.CreateOption) *unstructured.Unstructured {
	t.Helper()
	object := manifest.DeepCopy()
	testenv.Must(t, cluster.Client.Create(t.Context(), object, options...))
	return object
}

// A workload is a kind that holds a pod.
type workload struct {
	apiVersion, kind string
	// spec is the kind's spec, with %s in place of the pod's spec.
	spec string
	// podSpec is the path of the pod's spec.
	podSpec string
}

const (
	template  = "template: {metadata: {labels: {app: web}}, spec: {%s}}"
	selected  = "selector: {matchLabels: {app: web}}, " + template
	runToDone = "template: {spec: {restartPolicy: Never, %s}}"
)

var (
	pod        = workload{"v1", "Pod", "%s", "spec"}
	deployment = workload{"apps/v1", "Deployment", selected, "spec.template.spec"}
	replicaSet = workload{"apps/v1", "ReplicaSet", selected, "spec.template.spec"}
	job        = workload{"batch/v1", "Job", runToDone, "spec.template.spec"}
	workloads  = []workload{
		pod, deployment, replicaSet, job,
		{"apps/v1", "StatefulSet", selected, "spec.template.spec"},
		{"apps/v1", "DaemonSet", selected, "spec.template.spec"},
		{"v1", "ReplicationController", template, "spec.template.spec"},
		{"batch/v1", "CronJob", "schedule: '@daily', jobTemplate: {spec: {" + runToDone + "}}", "spec.jobTemplate.spec.template.spec"},
	}
)

const oneContainer = "containers: [{name: app, image: nginx}]"

// text returns a manifest whose pod has the given fields, in YAML's flow style.
func (w workload) text(podFields string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: web}, spec: {%s}}",
		w.apiVersion, w.kind, fmt.Sprintf(w.spec, podFields))
}

func (w workload) manifest(t *testing.T, namespace, podFields string) *unstructured.Unstructured {
	t.Helper()
	return placed(t, testenv.Object(t, w.text(podFields)), namespace)
}

// wantField compares the value at a dotted path with one in YAML. Absent is null.
func wantField(t *testing.T, object *unstructured.Unstructured, path, want string) {
	t.Helper()
	value, _, err := unstructured.NestedFieldNoCopy(object.Object, strings.Split(path, ".")...)
	testenv.Must(t, err)
	got, err := json.Marshal(value)
	testenv.Must(t, err)
	wantJSON, err := yaml.YAMLToJSON([]byte(want))
	testenv.Must(t, err)
	if string(got) != string(wantJSON) {
		t.Errorf("%s %s = %s, want %s", object.GetKind(), path, got, wantJSON)
	}
}

// wantSame compares two objects, but for what differs between any two writes.
func wantSame(t *testing.T, want, got *unstructured.Unstructured) {
	t.Helper()
	if diff := cmp.Diff(withoutBookkeeping(t, want), withoutBookkeeping(t, got)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", want.GetKind(), diff)
	}
}

func withoutBookkeeping(t *testing.T, object *unstructured.Unstructured) string {
	t.Helper()
	object = object.DeepCopy()
	for _, key := range []string{"creationTimestamp", "resourceVersion", "managedFields"} {
		unstructured.RemoveNestedField(object.Object, "metadata", key)
	}
	text, err := yaml.Marshal(object)
	testenv.Must(t, err)
	// A Job has its UID in its selector and labels too.
	return strings.ReplaceAll(string(text), string(object.GetUID()), "UID")
}
