package admission_test

import (
	"fmt"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func mergePatch(t *testing.T, object *unstructured.Unstructured, patch string) {
	t.Helper()
	testenv.Must(t, cluster.Client.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, []byte(patch))))
}

func TestObjectsOlderThanARuleCanBeUpdatedAndDeleted(t *testing.T) {
	namespace := newNamespace(t)
	manifests := []*unstructured.Unstructured{
		placed(t, testenv.Object(t, nfsClass), namespace),
		placed(t, testenv.Object(t, knativeService), namespace),
	}
	for _, w := range workloads {
		manifests = append(manifests, w.manifest(t, namespace, oneContainer))
	}
	var older []*unstructured.Unstructured
	for _, manifest := range manifests {
		manifest.SetFinalizers([]string{"example.com/hold"})
		older = append(older, create(t, manifest))
	}

	serve(t, "--preset", "dns-single-request-reopen", "--preset", "run-as-non-root",
		"--preset", "nfs-path-pattern", "--preset", "knative-autoscaling", "--rules", ruleFile(t, `
match: {kinds: [Workloads, Pod, StorageClass, serving.knative.dev/Service]}
steps: [{set: {metadata: {annotations: {seen: "true"}}}}]`))

	for _, object := range older {
		t.Run(object.GetKind(), func(t *testing.T) {
			before := object.DeepCopy()
			mergePatch(t, object, `{"metadata": {"labels": {"team": "checkout"}}}`)
			wantField(t, object, "metadata.annotations.seen", `"true"`)
			before.Object["metadata"] = object.Object["metadata"]
			wantSame(t, before, object)

			testenv.Must(t, cluster.Client.Delete(t.Context(), object, client.PropagationPolicy(metav1.DeletePropagationBackground)))
			mergePatch(t, object, `{"metadata": {"finalizers": null}}`)
			if err := cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object); !apierrors.IsNotFound(err) {
				t.Errorf("after deletion, Get gives %v", err)
			}
		})
	}
}

func TestAnOlderDeploymentCatchesUpWithItsNextRollout(t *testing.T) {
	object := create(t, deployment.manifest(t, newNamespace(t), oneContainer))
	serve(t)

	mergePatch(t, object, `{"spec": {"replicas": 3}}`)
	wantField(t, object, "spec.template.spec.dnsConfig", "null")

	mergePatch(t, object, `{"spec": {"template": {"metadata": {"annotations": {"restarted": "now"}}}}}`)
	wantField(t, object, "spec.template.spec.dnsConfig", reopen)
}

func TestAReplicaSetWithAControllerKeepsItsTemplateAndItsPodsChange(t *testing.T) {
	namespace := newNamespace(t)
	owner := create(t, deployment.manifest(t, namespace, oneContainer))
	serve(t)

	for _, child := range []struct {
		workload
		dnsConfig string
	}{{replicaSet, "null"}, {pod, reopen}} {
		manifest := child.manifest(t, namespace, oneContainer)
		manifest.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())})
		owner = create(t, manifest)
		wantField(t, owner, child.podSpec+".dnsConfig", child.dnsConfig)
	}
}

// A new rule must not turn a re-applied manifest into a rollout, and the old
// rule's edits must be put back, or the update is one too or is refused.
func TestReplacingWithTheOriginalManifestChangesNothing(t *testing.T) {
	namespace := newNamespace(t)
	stored := map[*unstructured.Unstructured]*unstructured.Unstructured{}
	unregister := cluster.Register(t, testenv.Serve(t).Endpoint)
	for _, w := range workloads {
		manifest := w.manifest(t, namespace, oneContainer)
		stored[manifest] = create(t, manifest)
		wantField(t, stored[manifest], w.podSpec+".dnsConfig", reopen)
	}
	unregister()

	serve(t, "--preset", "dns-single-request-reopen", "--preset", "run-as-non-root")
	for manifest, object := range stored {
		wantReplaceChangesNothing(t, cluster.Client, manifest, object)
	}
}

// wantReplaceChangesNothing does what kubectl replace does. The generation is
// among what must stay, so no controller would start a rollout.
func wantReplaceChangesNothing(t *testing.T, api client.Client, manifest, stored *unstructured.Unstructured) {
	t.Helper()
	object := manifest.DeepCopy()
	object.SetResourceVersion(stored.GetResourceVersion())
	switch object.GetKind() {
	case job.kind:
		keepGeneratedSelector(t, object, stored)
	case pod.kind:
		// Admission plugins fill these in on create, and with or without a
		// webhook the API server refuses a replacement that differs in them.
		for _, key := range []string{"serviceAccountName", "priority", "preemptionPolicy", "overhead"} {
			object.Object["spec"].(map[string]any)[key] = stored.Object["spec"].(map[string]any)[key]
		}
	}
	testenv.Must(t, api.Update(t.Context(), object))
	wantSame(t, stored, object)
}

// keepGeneratedSelector copies what the API server generates for a Job, and
// without which it refuses any replacement.
func keepGeneratedSelector(t *testing.T, object, stored *unstructured.Unstructured) {
	t.Helper()
	selector, _, err := unstructured.NestedMap(stored.Object, "spec", "selector")
	testenv.Must(t, err)
	testenv.Must(t, unstructured.SetNestedMap(object.Object, selector, "spec", "selector"))
	labels, _, err := unstructured.NestedStringMap(stored.Object, "spec", "template", "metadata", "labels")
	testenv.Must(t, err)
	for key, value := range labels {
		if strings.HasSuffix(key, "controller-uid") || strings.HasSuffix(key, "job-name") {
			testenv.Must(t, unstructured.SetNestedField(object.Object, value, "spec", "template", "metadata", "labels", key))
		}
	}
	if object.GetLabels() == nil {
		object.SetLabels(stored.GetLabels())
	}
}

// The stored template is the work of rules of several ages, and of the API
// server's defaults and aliases. The newest rules would change it in every way.
func TestReplacingRestoresWhatOlderRulesWrote(t *testing.T) {
	const (
		match = "\nmatch: {kinds: [Deployment, Job]}\nsteps:"
		older = `
- {target: Pod, set: {spec: {serviceAccountName: runner}}}
- {target: Containers, set: {imagePullPolicy: Never}}
- {target: Containers, default: {workingDir: /old, env: [{name: %s}, {name: %s}]}}`
		newer = `
order: 1` + match + `
- {target: Containers, set: {workingDir: /new, tty: true}}
- {target: Containers, remove: ["env[name=A]"]}`
	)
	namespace := newNamespace(t)
	stored := map[*unstructured.Unstructured]*unstructured.Unstructured{}
	unregister := cluster.Register(t, testenv.Serve(t, "--rules", ruleFile(t, match+fmt.Sprintf(older, "A", "B"))).Endpoint)
	for _, w := range []workload{deployment, job} {
		manifest := w.manifest(t, namespace, oneContainer)
		stored[manifest] = create(t, manifest)
		wantField(t, stored[manifest], w.podSpec+".serviceAccount", "runner")
	}
	unregister()

	serve(t, "--rules", ruleFile(t, match+fmt.Sprintf(older, "B", "A")), "--rules", namedRuleFile(t, "newer", newer))
	for manifest, object := range stored {
		wantReplaceChangesNothing(t, cluster.Client, manifest, object)
	}
}

// The API server refuses a new finalizer on an object that is being deleted,
// and a manifest does not show that it is.
func TestAnObjectBeingDeletedCanBeReplaced(t *testing.T) {
	manifest := deployment.manifest(t, newNamespace(t), oneContainer)
	manifest.SetFinalizers([]string{"example.com/hold"})
	testenv.Must(t, cluster.Client.Delete(t.Context(), create(t, manifest)))

	serve(t, "--rules", ruleFile(t, `
match: {kinds: [Deployment]}
steps: [{default: {metadata: {finalizers: [example.com/new]}}}]`))
	testenv.Must(t, cluster.Client.Update(t.Context(), manifest))
	wantField(t, manifest, "metadata.finalizers", "[example.com/hold]")
}

// The rule changes the field by which the items are told apart, and they are still the user's to arrange.
func TestRewrittenItemsKeepTheOrderOfAChangedManifest(t *testing.T) {
	embed(t, testenv.Path("config/samples/ingress-domain/rule.yaml"))
	namespace := newNamespace(t)
	ingress := func(rules string) *unstructured.Unstructured {
		return placed(t, testenv.Object(t, "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: {rules: "+rules+"}}"), namespace)
	}
	create(t, ingress("[{host: a.example.org}, {host: b.example.org}, {host: own.test}]"))

	changed := ingress("[{host: b.example.org}, {host: a.example.org}, {host: own.test}, {host: new.test}]")
	testenv.Must(t, cluster.Client.Update(t.Context(), changed))
	wantField(t, changed, "spec.rules", "[{host: b.example.com}, {host: a.example.com}, {host: own.test}, {host: new.test}]")
}
