package history_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// restoredFrom returns a stored object as a backup tool sends it to another
// namespace: with its labels and annotations, and none of what the server owns.
func (n *namespace) restoredFrom(stored *unstructured.Unstructured) *unstructured.Unstructured {
	restored := stored.DeepCopy()
	delete(restored.Object, "status")
	delete(restored.Object, "metadata")
	restored.SetNamespace(n.name)
	restored.SetName(stored.GetName())
	restored.SetLabels(stored.GetLabels())
	restored.SetAnnotations(stored.GetAnnotations())
	return restored
}

// A backup has our edits and their record. The record shows that they are ours,
// although they are now in the very manifest that the tool sends.
func TestAnObjectRestoredFromABackup(t *testing.T) {
	forEachTool(t, []tool{clientSideApply, serverSideApply, replace}, func(t *testing.T, tool tool) {
		rules := []string{mirror("m1.example"), timeZone("UTC"), team("shop")}
		source := newNamespace(t, rules...)
		manifest := source.workload(deployment, "image: nginx")
		source.install(tool, manifest)
		backup := source.get(manifest)

		t.Run("under the same rules", func(t *testing.T) {
			n := newNamespace(t, rules...)
			restored := n.restoredFrom(backup)
			n.install(tool, restored)
			wantNoRollout(t, backup, n.get(restored))

			n.setRules()
			n.send(tool, restored)
			wantNoRollout(t, backup, n.get(restored))
			restarted := n.restart(restored)
			wantApp(t, restarted, "image", "nginx")
			wantApp(t, restarted, "env", "null")
			wantField(t, restarted.Object, "metadata.labels.team", "null")
		})

		t.Run("under other rules", func(t *testing.T) {
			n := newNamespace(t, mirror("m2.example"), team("web"))
			restored := n.restoredFrom(backup)
			n.install(tool, restored)
			created := n.get(restored)
			wantApp(t, created, "image", "m2.example/docker.io/library/nginx")
			wantApp(t, created, "env", "null")
			wantField(t, created.Object, "metadata.labels.team", "web")

			t.Log("the backup is sent again")
			n.send(tool, restored)
			wantNoRollout(t, created, n.get(restored))

			t.Log("the user's own manifest is sent")
			n.send(tool, n.workload(deployment, "image: nginx"))
			wantNoRollout(t, created, n.get(restored))
		})
	})
}
