package history_test

import (
	"maps"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// everyKind labels everything, and gives each kind another value of one annotation.
func everyKind() string {
	return rule("every-kind", `"*"`, "{set: {metadata: {labels: {app: other, team: shop}, annotations: {kind: {$cel: object.kind}}}}}")
}

// A write that changes nothing makes no watch event, and so does not wake the controller again.
func TestAWildcardStartsNoFightWithTheDeploymentController(t *testing.T) {
	t.Parallel()
	n := newNamespace(t, everyKind())
	owner := n.create(n.workload(deployment, "image: nginx"))
	replicaSet := n.create(replicaSetOf(t, owner, "1"))
	wantField(t, replicaSet.Object, "metadata.labels", "{app: web, pod-template-hash: hash-1, team: shop}")
	wantField(t, replicaSet.Object, "metadata.annotations.kind", "ReplicaSet")

	copyAnnotations := func(object *unstructured.Unstructured) {
		annotations := object.GetAnnotations()
		maps.Copy(annotations, owner.GetAnnotations())
		delete(annotations, corev1.LastAppliedConfigAnnotation)
		object.SetAnnotations(annotations)
	}
	synced := n.update(replicaSet, copyAnnotations)
	wantSame(t, "metadata.annotations", replicaSet, synced)
	wantSame(t, "metadata.resourceVersion", synced, n.update(replicaSet, copyAnnotations))
}

func TestTheEditsOfAWildcardGoWithIt(t *testing.T) {
	t.Parallel()
	n := newNamespace(t, everyKind())
	var stored []*unstructured.Unstructured
	for _, text := range []string{
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: web, labels: {app: web}}, immutable: true}",
		"{apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: web, labels: {app: web}}, revision: 1, data: {command: 'a && b > c'}}",
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: web, labels: {app: web}}}",
	} {
		created := n.create(n.manifest(text))
		wantField(t, created.Object, "metadata.labels", "{app: other, team: shop}")
		stored = append(stored, created)
	}
	n.setRules()
	for _, object := range stored {
		updated := n.update(object, func(*unstructured.Unstructured) {})
		wantField(t, updated.Object, "metadata.labels", "{app: web}")
		wantField(t, updated.Object, "metadata.annotations", "null")
	}
}
