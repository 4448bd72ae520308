package admission_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

const addLabel = `{"metadata": {"labels": {"updated": "true"}}}`

func markStarted(t *testing.T, object *unstructured.Unstructured) {
	t.Helper()
	status := client.RawPatch(types.MergePatchType, []byte(`{"status": {"startTime": "2020-01-01T00:00:00Z"}}`))
	testenv.Must(t, cluster.Client.Status().Patch(t.Context(), object, status))
}

func TestADeadlineIsGivenOnlyToWorkThatHasNotStarted(t *testing.T) {
	var started, waiting []*unstructured.Unstructured
	for _, w := range []workload{job, pod} {
		running := create(t, w.manifest(t, newNamespace(t), oneContainer))
		markStarted(t, running)
		started = append(started, running)
		waiting = append(waiting, create(t, w.manifest(t, newNamespace(t), oneContainer)))
	}
	embed(t, ruleFile(t, `
match: {kinds: [Job, Pod]}
steps: [{default: {spec: {activeDeadlineSeconds: 5}}}]`))

	for _, object := range started {
		mergePatch(t, object, addLabel)
		wantField(t, object, "spec.activeDeadlineSeconds", "null")
	}
	for _, object := range waiting {
		mergePatch(t, object, addLabel)
		wantField(t, object, "spec.activeDeadlineSeconds", "5")
	}
}

func TestAnOlderServiceWithAnUnnamedPortCanBeLabelled(t *testing.T) {
	older := create(t, placed(t, testenv.Object(t, "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}"), newNamespace(t)))
	embed(t, ruleFile(t, `
match: {kinds: [Service]}
steps: [{default: {spec: {ports: [{name: metrics, port: 9090}]}}}]`))

	mergePatch(t, older, addLabel)
	wantField(t, older, "spec.ports", "[{port: 80, protocol: TCP, targetPort: 80}]")
}

func TestADefaultPriorityClassReachesThePod(t *testing.T) {
	class := testenv.Object(t, "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: idle}, value: -20, preemptionPolicy: Never}")
	testenv.Must(t, client.IgnoreAlreadyExists(cluster.Client.Create(t.Context(), class)))
	namespace := newNamespace(t)
	// The plugin reads classes from a cache.
	testenv.Eventually(t, func() error {
		return cluster.Client.Create(t.Context(), pod.manifest(t, namespace, oneContainer+", priorityClassName: idle"), client.DryRunAll)
	})
	embed(t, ruleFile(t, `
match: {kinds: [Pod]}
steps: [{default: {spec: {priorityClassName: idle}}}]`))

	stored := create(t, pod.manifest(t, namespace, oneContainer))
	wantField(t, stored, "spec.priorityClassName", "idle")
	wantField(t, stored, "spec.priority", "-20")
	wantField(t, stored, "spec.preemptionPolicy", "Never")
}

func TestNoTokenIsMountedOnceAutomountingIsOff(t *testing.T) {
	namespace := cluster.Namespace(t, nil)
	create(t, placed(t, testenv.Object(t, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}"), namespace))
	manifest := pod.manifest(t, namespace, oneContainer+", initContainers: [{name: setup, image: nginx}]")
	if volumes, _, _ := unstructured.NestedSlice(create(t, manifest, client.DryRunAll).Object, "spec", "volumes"); len(volumes) != 1 {
		t.Fatalf("without the rule the Pod has the volumes %v, want the token", volumes)
	}
	want := pod.manifest(t, namespace, oneContainer+", initContainers: [{name: setup, image: nginx}], automountServiceAccountToken: false")
	want = create(t, want, client.DryRunAll)
	embed(t, ruleFile(t, `
match: {kinds: [Pod]}
steps: [{default: {spec: {automountServiceAccountToken: false}}}]`))

	wantSame(t, want, testenv.WithoutRecords(create(t, manifest)))
}

// The plugin mounts a new token between the webhook's two calls. The rule must then find that one alone.
func TestARemovedTokenIsNotPutBackBesideTheNextOne(t *testing.T) {
	manifest := pod.manifest(t, newNamespace(t), oneContainer+", automountServiceAccountToken: true")
	embed(t, ruleFile(t, `
match: {kinds: [Pod]}
variables:
  - name: token
    expression: pod.spec.?volumes.orValue([]).map(v, has(v.projected), v.name)[?0].orValue('')
steps:
  - {each: spec.volumes, when: has(self.projected), remove: [.]}
  - {target: Containers, each: volumeMounts, when: self.name == variables.token, remove: [.]}`))

	wantField(t, create(t, manifest), "spec.volumes", "null")
}

func TestALimitCanBeLoweredBelowTheRequestThatWasCopiedFromIt(t *testing.T) {
	const limited = "containers: [{name: app, image: nginx, resources: {limits: {memory: "
	namespace := newNamespace(t)
	want := create(t, pod.manifest(t, namespace, limited+"1Gi}}}]"), client.DryRunAll)
	embed(t, ruleFile(t, `
match: {kinds: [Pod]}
steps: [{target: Containers, set: {resources: {limits: {memory: 1Gi}}}}]`))

	wantSame(t, want, testenv.WithoutRecords(create(t, pod.manifest(t, namespace, limited+"8Gi}}}]"))))
}

func TestAManifestIsStoredAgainAsItWasWhereADefaultStoodBack(t *testing.T) {
	embed(t, ruleFile(t, `
match: {kinds: [Workloads]}
steps:
  - {target: Containers, default: {resources: {limits: {memory: 512Mi}}}}
  - {target: Containers, default: {resources: {limits: {memory: 4Gi}}}}`))

	for _, w := range []workload{deployment, job} {
		manifest := w.manifest(t, newNamespace(t), "containers: [{name: app, image: nginx, resources: {requests: {memory: 2Gi}}}]")
		stored := create(t, manifest)
		containers, _, _ := unstructured.NestedSlice(stored.Object, "spec", "template", "spec", "containers")
		wantField(t, &unstructured.Unstructured{Object: containers[0].(map[string]any)}, "resources.limits", "{memory: 4Gi}")
		wantReplaceChangesNothing(t, cluster.Client, manifest, stored)
	}
}

func TestAnImmutableSecretCanBeReplacedWithItsManifest(t *testing.T) {
	embed(t, ruleFile(t, `
match: {kinds: [Secret]}
steps: [{default: {stringData: {region: eu, tier: free}}}]`))

	manifest := placed(t, testenv.Object(t, "{apiVersion: v1, kind: Secret, metadata: {name: site}, immutable: true, stringData: {region: us}}"), newNamespace(t))
	stored := create(t, manifest)
	wantField(t, stored, "data", "{region: dXM=, tier: ZnJlZQ==}")
	wantReplaceChangesNothing(t, cluster.Client, manifest, stored)
}
