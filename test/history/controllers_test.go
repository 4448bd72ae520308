package history_test

import (
	"maps"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// The cluster has no controllers, so these functions make what each would create.

const revisionAnnotation = "deployment.kubernetes.io/revision"

// ownedBy returns an object with the metadata and the spec of a template, and a controller.
func ownedBy(owner *unstructured.Unstructured, apiVersion, kind string, template map[string]any) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(template)}
	object.SetAPIVersion(apiVersion)
	object.SetKind(kind)
	object.SetNamespace(owner.GetNamespace())
	object.SetGenerateName(owner.GetName() + "-")
	object.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())})
	return object
}

func podOf(workload *unstructured.Unstructured) *unstructured.Unstructured {
	return ownedBy(workload, "v1", "Pod", templateOf(workload))
}

func jobOf(cronJob *unstructured.Unstructured) *unstructured.Unstructured {
	return ownedBy(cronJob, "batch/v1", "Job", field(cronJob.Object, "spec.jobTemplate").(map[string]any))
}

// replicaSetOf copies the Deployment's annotations as its controller does, and so its record too.
func replicaSetOf(t *testing.T, deployment *unstructured.Unstructured, revision string) *unstructured.Unstructured {
	t.Helper()
	replicaSet := ownedBy(deployment, "apps/v1", "ReplicaSet", map[string]any{
		"spec": map[string]any{"selector": field(deployment.Object, "spec.selector"), "template": templateOf(deployment)},
	})
	for _, labels := range [][]string{{"spec", "selector", "matchLabels"}, {"spec", "template", "metadata", "labels"}} {
		testenv.Must(t, unstructured.SetNestedField(replicaSet.Object, "hash-"+revision, append(labels, "pod-template-hash")...))
	}
	replicaSet.SetLabels((&unstructured.Unstructured{Object: templateOf(replicaSet)}).GetLabels())

	annotations := map[string]string{}
	maps.Copy(annotations, deployment.GetAnnotations())
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	annotations[revisionAnnotation] = revision
	replicaSet.SetAnnotations(annotations)
	return replicaSet
}

// rollOut creates the ReplicaSet for a Deployment's template, and returns the Deployment.
func (n *namespace) rollOut(deployment *unstructured.Unstructured, revision string) *unstructured.Unstructured {
	n.t.Helper()
	stored := n.get(deployment)
	sent := replicaSetOf(n.t, stored, revision)
	// The controller finds its ReplicaSet by the template, and would make others without end if that differed.
	wantNoRollout(n.t, sent, n.create(sent))

	updated := n.update(stored, func(object *unstructured.Unstructured) { annotate(n.t, object.Object, revisionAnnotation, revision) })
	wantNoRollout(n.t, stored, updated)
	return updated
}

func TestUndoReturnsToTheVeryTemplateOfTheEarlierReplicaSet(t *testing.T) {
	forEachTool(t, allTools, func(t *testing.T, tool tool) {
		n := newNamespace(t, mirror("m1.example"), timeZone("UTC"), team("shop"))
		manifest := n.workload(deployment, "image: 'nginx:1'")
		n.install(tool, manifest)
		first := n.rollOut(manifest, "1")
		n.send(tool, n.workload(deployment, "image: 'nginx:2', env: [{name: TZ, value: CET}]"))
		n.rollOut(manifest, "2")

		n.kubectl("rollout", "undo", "deployment/web")
		wantNoRollout(t, first, n.get(manifest))

		// Undo also replaces the Deployment's annotations with those of the ReplicaSet.
		n.setRules()
		restarted := n.restart(manifest)
		wantApp(t, restarted, "image", "nginx:1")
		wantApp(t, restarted, "env", "null")
		wantField(t, restarted.Object, "metadata.labels.team", "null")
	})
}

func TestUndoRunsTodaysRulesOnTheEarlierManifest(t *testing.T) {
	forEachTool(t, allTools, func(t *testing.T, tool tool) {
		n := newNamespace(t, mirror("m1.example"), timeZone("UTC"), team("shop"))
		manifest := n.workload(deployment, "image: 'nginx:1'")
		n.install(tool, manifest)
		n.rollOut(manifest, "1")
		n.setRules(mirror("m2.example"), team("web"))
		n.send(tool, n.workload(deployment, "image: 'nginx:2'"))
		n.rollOut(manifest, "2")

		n.setRules(mirror("m3.example"), team("platform"))
		n.kubectl("rollout", "undo", "deployment/web")
		undone := n.get(manifest)
		wantApp(t, undone, "image", "m3.example/docker.io/library/nginx:1")
		wantApp(t, undone, "env", "null")
		wantField(t, undone.Object, "metadata.labels.team", "platform")
	})
}

func TestAPodStartsAgainFromTheImageThatTheUserWrote(t *testing.T) {
	t.Parallel()
	n := newNamespace(t, mirror("m1.example"), timeZone("UTC"))
	stored := n.create(n.workload(deployment, "image: nginx"))
	replicaSet := n.create(replicaSetOf(t, stored, "1"))

	for _, test := range []struct {
		name   string
		rules  []string
		mirror string
	}{
		{"the same", []string{mirror("m1.example"), timeZone("UTC")}, "m1.example"},
		{"changed", []string{mirror("m2.example"), timeZone("CET")}, "m2.example"},
		{"for workloads only", []string{matching(`when: "request.kind.kind != 'Pod'"`, mirror("m2.example"))}, "m1.example"},
		{"in Audit mode", []string{audited(mirror("m2.example"))}, "m1.example"},
		{"deleted", nil, "m1.example"},
	} {
		t.Logf("the rules are %s", test.name)
		n.setRules(test.rules...)
		created := n.create(podOf(replicaSet))
		wantApp(t, created, "image", test.mirror+"/docker.io/library/nginx")
		wantApp(t, created, "env", "[{name: TZ, value: UTC}]")

		n.setRules(mirror("m3.example"))
		wantSame(t, "spec", created, n.label(created))
	}
}

func TestACronJobsJobsKeepItsTemplate(t *testing.T) {
	forEachTool(t, allTools, func(t *testing.T, tool tool) {
		timeToLive := rule("time-to-live", "Job", "{default: {spec: {ttlSecondsAfterFinished: 60}}}")
		n := newNamespace(t, mirror("m1.example"), timeZone("UTC"), timeToLive)
		manifest := n.workload(cronJob, "image: nginx")
		n.install(tool, manifest)
		created := n.get(manifest)

		n.setRules(mirror("m2.example"), timeToLive)
		n.send(tool, manifest)
		wantNoRollout(t, created, n.get(manifest))

		n.kubectl("create", "job", "web", "--from=cronjob/web")
		byHand, scheduled := n.get(n.workload(job, "image: nginx")), n.create(jobOf(created))
		for _, job := range []*unstructured.Unstructured{byHand, scheduled} {
			wantApp(t, job, "image", "m1.example/docker.io/library/nginx")
			wantApp(t, job, "env", "[{name: TZ, value: UTC}]")
			wantField(t, job.Object, "spec.ttlSecondsAfterFinished", "60")
			pod := n.create(podOf(job))
			wantApp(t, pod, "image", "m2.example/docker.io/library/nginx")
			wantApp(t, pod, "env", "[{name: TZ, value: UTC}]")
		}

		n.setRules(mirror("m3.example"))
		wantNoRollout(t, scheduled, n.label(scheduled))
		n.send(tool, n.workload(cronJob, "image: nginx, args: [--verbose]"))
		pod := n.create(podOf(n.create(jobOf(n.get(manifest)))))
		wantApp(t, pod, "image", "m3.example/docker.io/library/nginx")
		wantApp(t, pod, "env", "null")
	})
}
