package history_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// A tool is one way in which users send their manifests.
type tool string

const (
	clientSideApply tool = "client-side apply"
	serverSideApply tool = "server-side apply"
	replace         tool = "replace"
	// Helm 4 applies on the server.
	helm4 tool = "Helm 4"
	// Helm 3 sends a three-way patch, and keeps its last manifest where no webhook sees it.
	helm3 tool = "Helm 3"
)

var allTools = []tool{clientSideApply, serverSideApply, replace, helm4, helm3}

// forEachTool runs a test once with each of the tools, in parallel.
func forEachTool(t *testing.T, tools []tool, test func(*testing.T, tool)) {
	t.Helper()
	t.Parallel()
	for _, tool := range tools {
		t.Run(string(tool), func(t *testing.T) {
			t.Parallel()
			test(t, tool)
		})
	}
}

// install sends manifests for the first time.
func (n *namespace) install(tool tool, manifests ...*unstructured.Unstructured) {
	n.t.Helper()
	if tool == replace {
		n.run("kubectl", n.stream(manifests), "create", "--filename=-")
		return
	}
	n.send(tool, manifests...)
}

// send sends the manifests of objects that exist. Helm deletes those that are left out.
func (n *namespace) send(tool tool, manifests ...*unstructured.Unstructured) {
	n.t.Helper()
	stream := n.stream(manifests)
	switch tool {
	case clientSideApply:
		n.run("kubectl", stream, "apply", "--filename=-")
	case serverSideApply:
		n.run("kubectl", stream, "apply", "--server-side", "--filename=-")
	case replace:
		n.run("kubectl", stream, "replace", "--filename=-")
	case helm4:
		n.run("helm", "", "upgrade", "--install", "web", n.chart(stream))
	case helm3:
		n.run("helm3", "", "upgrade", "--install", "web", n.chart(stream))
	}
}

func (n *namespace) stream(manifests []*unstructured.Unstructured) string {
	n.t.Helper()
	var stream strings.Builder
	for _, manifest := range manifests {
		text, err := json.Marshal(manifest)
		testenv.Must(n.t, err)
		stream.WriteString("---\n" + string(text) + "\n")
	}
	return stream.String()
}

// chart writes a chart that renders a stream of manifests, and returns its directory.
func (n *namespace) chart(stream string) string {
	n.t.Helper()
	dir := n.t.TempDir()
	testenv.WriteFile(n.t, filepath.Join(dir, "Chart.yaml"), "{apiVersion: v2, name: web, version: 1.0.0}")
	testenv.WriteFile(n.t, filepath.Join(dir, "manifests.yaml"), stream)
	testenv.WriteFile(n.t, filepath.Join(dir, "templates", "all.yaml"), `{{ .Files.Get "manifests.yaml" }}`)
	return dir
}

func (n *namespace) kubectl(args ...string) {
	n.t.Helper()
	n.run("kubectl", "", args...)
}

// restart runs kubectl rollout restart, and returns the workload as it is then stored.
// kubectl refuses to restart one workload twice in a second.
func (n *namespace) restart(workload *unstructured.Unstructured) *unstructured.Unstructured {
	n.t.Helper()
	n.kubectl("rollout", "restart", workload.GetKind(), workload.GetName())
	return n.get(workload)
}

// label adds a label to an object, and returns the object as it is then stored.
func (n *namespace) label(object *unstructured.Unstructured) *unstructured.Unstructured {
	n.t.Helper()
	n.kubectl("label", object.GetKind(), object.GetName(), "seen=yes")
	return n.get(object)
}

// run runs kubectl or Helm in the namespace, and ends the test if that fails.
func (n *namespace) run(program, stdin string, args ...string) {
	n.t.Helper()
	cmd := exec.CommandContext(n.t.Context(), testenv.Tool(n.t, program), args...)
	cmd.Args = append(cmd.Args, "--kubeconfig", cluster.Kubeconfig, "--namespace", n.name)
	// The directory of the kubeconfig is removed with the cluster, and so the cache is too.
	cmd.Env = append(os.Environ(), "KUBECACHEDIR="+filepath.Join(filepath.Dir(cluster.Kubeconfig), "cache"))
	cmd.Stdin = strings.NewReader(stdin)
	output, err := cmd.CombinedOutput()
	if err != nil {
		n.t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, output)
	}
	if bytes.Contains(output, []byte("Warning")) {
		n.t.Logf("%s %s:\n%s", program, strings.Join(args, " "), output)
	}
}
