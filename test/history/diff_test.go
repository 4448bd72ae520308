package history_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// wantEmptyDiff relies on the status of kubectl diff, which is 1 if it shows anything.
func (n *namespace) wantEmptyDiff(tool tool, manifests ...*unstructured.Unstructured) {
	n.t.Helper()
	args := []string{"diff", "--filename=-"}
	if tool == serverSideApply {
		args = append(args, "--server-side")
	}
	n.run("kubectl", n.stream(manifests), args...)
}

func TestDiffIsEmptyInTheSteadyState(t *testing.T) {
	forEachTool(t, []tool{clientSideApply, serverSideApply}, func(t *testing.T, tool tool) {
		inAtomicLists := rule("lists", "Workloads, Pod",
			"{target: Pod, position: First, default: {spec: {tolerations: [{key: spot, operator: Exists}]}}}",
			`{target: Containers, remove: ["args[=--debug]"]}`)
		history := rule("history", "Deployment, StatefulSet", "{set: {spec: {revisionHistoryLimit: 2}}}")
		n := newNamespace(t, mirror("m1.example"), timeZone("UTC"), sidecar("agent:1"), inAtomicLists, team("shop"), history)
		var manifests []*unstructured.Unstructured
		for _, kind := range []workload{deployment, statefulSet, cronJob, job} {
			manifest := n.manifest(kind.text(`tolerations: [{key: own, operator: Exists}], initContainers: [{name: setup, image: busybox}],
  containers: [{name: app, image: nginx, args: [--debug, --port=80], env: [{name: A, value: a}]}]`))
			annotate(t, templateOf(manifest), "agent", "true")
			manifests = append(manifests, manifest)
		}
		manifests = append(manifests, n.workload(pod, "image: nginx"))
		n.install(tool, manifests...)
		n.wantEmptyDiff(tool, manifests...)

		t.Log("the rules for templates have changed")
		n.setRules(mirror("m2.example"), sidecar("agent:2"), team("shop"), history)
		n.wantEmptyDiff(tool, manifests...)

		t.Log("the Deployment has been restarted")
		n.restart(manifests[0])
		n.wantEmptyDiff(tool, manifests...)

		// Edits outside a template restart nothing, so the next write renews them, and until then diff rightly shows them.
		t.Log("the other rules have changed, and the manifests have been applied once")
		n.setRules(team("web"))
		n.send(tool, manifests...)
		n.wantEmptyDiff(tool, manifests...)
	})
}
