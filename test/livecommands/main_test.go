// Package livecommands tests patch and audit, the commands that work on live objects, on a real API server.
package livecommands

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/cli"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

var cluster *testenv.Cluster

func TestMain(m *testing.M) {
	cache, err := os.MkdirTemp("", "kubegraft-live")
	if err == nil {
		err = os.Setenv("KUBECACHEDIR", cache)
	}
	if err == nil {
		cluster, err = testenv.NewCluster(context.Background(), testenv.Options{CRDs: []string{testenv.MutationCRD, testenv.KnativeCRD}})
	}
	if err != nil {
		log.Fatal(err)
	}
	m.Run()
	if err := errors.Join(cluster.Stop(), os.RemoveAll(cache)); err != nil {
		log.Fatal(err)
	}
}

// outcome is what a command printed, and its exit status.
type outcome struct {
	out, notes string
	exit       int
}

func run(t *testing.T, stdin string, args ...string) outcome {
	var out, notes strings.Builder
	err := cli.Run(t.Context(), args, cli.Streams{In: strings.NewReader(stdin), Out: &out, Err: &notes})
	return outcome{out.String(), notes.String(), cli.ExitCode(err)}
}

// expect checks the exit status, and that the notes have each of the phrases.
func (o outcome) expect(t *testing.T, exit int, phrases ...string) outcome {
	t.Helper()
	if o.exit != exit {
		t.Fatalf("exit status %d, want %d\n%s%s", o.exit, exit, o.out, o.notes)
	}
	for _, phrase := range phrases {
		if !strings.Contains(o.notes, phrase) {
			t.Errorf("the notes lack %q:\n%s", phrase, o.notes)
		}
	}
	return o
}

// space is a namespace of the test's own, and a way to reach it.
type space struct {
	t                     *testing.T
	namespace, kubeconfig string
}

func newSpace(t *testing.T, labels map[string]string) space {
	return space{t, cluster.Namespace(t, labels), cluster.Kubeconfig}
}

func (s space) run(args ...string) outcome {
	return run(s.t, "", append(args, "--kubeconfig", s.kubeconfig, "-n", s.namespace)...)
}

// kubectl returns what the real one prints, which an error quotes too.
func (s space) kubectl(args ...string) (string, error) {
	args = append(args, "--kubeconfig", s.kubeconfig, "-n", s.namespace)
	out, err := exec.CommandContext(s.t.Context(), testenv.Tool(s.t, "kubectl"), args...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("kubectl %s: %w\n%s", args[0], err, out)
	}
	return string(out), err
}

func (s space) create(text string) *unstructured.Unstructured {
	s.t.Helper()
	object := testenv.Object(s.t, text)
	object.SetNamespace(s.namespace)
	testenv.Must(s.t, cluster.Client.Create(s.t.Context(), object))
	return object
}

func (s space) reread(object *unstructured.Unstructured) *unstructured.Unstructured {
	s.t.Helper()
	fresh := object.DeepCopy()
	testenv.Must(s.t, cluster.Client.Get(s.t.Context(), client.ObjectKeyFromObject(object), fresh))
	return fresh
}

// watched returns the space as reached through a proxy, which shows each request
// to intercept and passes it on unless that answers it.
func (s space) watched(intercept func(http.ResponseWriter, *http.Request) (answered bool)) space {
	apiServer := cluster.Handler(s.t)
	s.kubeconfig = testenv.KubeconfigFor(s.t, func(w http.ResponseWriter, r *http.Request) {
		if !intercept(w, r) {
			apiServer.ServeHTTP(w, r)
		}
	})
	return s
}

// mutation returns a rule with the given spec, which is in YAML's flow style.
func mutation(name, spec string) string {
	return "apiVersion: kubegraft.io/v1alpha1\nkind: Mutation\nmetadata: {name: " + name + "}\nspec: " + spec + "\n"
}

func ruleFile(t *testing.T, rules ...string) string {
	return testenv.WriteFile(t, filepath.Join(t.TempDir(), "rules.yaml"), strings.Join(rules, "---\n"))
}

const (
	ksvc = `{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: hello},
  spec: {template: {spec: {containers: [{image: hello}]}}}}`
	deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: web}]}}}}`
	job = `{apiVersion: batch/v1, kind: Job, metadata: {name: once},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: web}]}}}}`
	pod             = `{apiVersion: v1, kind: Pod, metadata: {name: solo}, spec: {containers: [{name: app, image: web}]}}`
	ownedReplicaSet = `{apiVersion: apps/v1, kind: ReplicaSet,
  metadata: {name: web-1, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: "1", controller: true}]},
  spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: web}]}}}}`

	dnsPreset = "--preset=dns-single-request-reopen"
)
