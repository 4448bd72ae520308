package history_test

import (
	"errors"
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func TestAChangedMirrorDoesNotNest(t *testing.T) {
	forEachTool(t, allTools, func(t *testing.T, tool tool) {
		n := newNamespace(t, mirror("m1.example"))
		manifest := n.workload(deployment, "image: nginx")
		n.install(tool, manifest)
		created := n.get(manifest)
		wantApp(t, created, "image", "m1.example/docker.io/library/nginx")

		n.setRules(mirror("m2.example"))
		n.kubectl("scale", "deployment/web", "--replicas=2")
		wantNoRollout(t, created, n.get(manifest))
		// kubectl scale writes a subresource, which no rule sees. A manifest's replicas do reach the webhook.
		n.kubectl("patch", "deployment/web", "--patch", `{"spec": {"replicas": 3}}`)
		wantNoRollout(t, created, n.get(manifest))
		n.send(tool, manifest)
		wantNoRollout(t, created, n.get(manifest))

		wantApp(t, n.restart(manifest), "image", "m2.example/docker.io/library/nginx")

		n.setRules(mirror("m3.example"))
		n.send(tool, n.workload(deployment, "image: nginx, args: [--verbose]"))
		wantApp(t, n.get(manifest), "image", "m3.example/docker.io/library/nginx")
	})
}

// The other tests change the rules of an engine in their own process.
func TestTheServerRenewsItsEditsOnceARuleFileHasChanged(t *testing.T) {
	t.Parallel()
	file := testenv.WriteFile(t, filepath.Join(t.TempDir(), "rules.yaml"), mirror("m1.example")+"\n---\n"+timeZone("UTC"))
	n := newBareNamespace(t)
	n.register(testenv.Serve(t, "--rules", file).Endpoint)
	manifest := n.workload(deployment, "image: nginx")
	n.install(serverSideApply, manifest)
	created := n.get(manifest)
	wantApp(t, created, "env", "[{name: TZ, value: UTC}]")

	testenv.WriteFile(t, file, mirror("m2.example"))
	testenv.Eventually(t, func() error {
		probe := n.create(n.workload(pod, "image: nginx"), client.DryRunAll)
		if field(probe.Object, "spec.containers.app.image") != "m2.example/docker.io/library/nginx" {
			return errors.New("the server has not read the new rule")
		}
		return nil
	})
	n.send(serverSideApply, manifest)
	wantNoRollout(t, created, n.get(manifest))

	restarted := n.restart(manifest)
	wantApp(t, restarted, "image", "m2.example/docker.io/library/nginx")
	wantApp(t, restarted, "env", "null")
}

// Each edit here is in a pod template or in a frozen field.
func TestTheSameManifestsChangeNothingWhateverBecomesOfTheRules(t *testing.T) {
	rules := func(mirrorHost, zone, tier string) []string {
		return []string{
			mirror(mirrorHost), timeZone(zone),
			rule("no-tty", "Workloads, Pod", "{target: Containers, remove: [tty]}"),
			rule("claims", "StatefulSet", "{each: spec.volumeClaimTemplates, default: {spec: {storageClassName: "+tier+"}}}"),
			rule("cache", "StatefulSet",
				"{default: {spec: {volumeClaimTemplates: [{metadata: {name: "+tier+"}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}]}}}",
				"{target: Containers, default: {volumeMounts: [{name: "+tier+", mountPath: /cache}]}}"),
			rule("class", "StorageClass", "{default: {parameters: {tier: "+tier+"}}}", "{set: {reclaimPolicy: Retain, parameters: {zone: "+zone+"}}}"),
		}
	}
	original := rules("m1.example", "UTC", "fast")
	var inAuditMode []string
	for _, rule := range original {
		inAuditMode = append(inAuditMode, audited(rule))
	}
	changes := []struct {
		name  string
		rules []string
	}{
		{"changed", rules("m2.example", "CET", "slow")},
		{"in Audit mode", inAuditMode},
		{"deleted", nil},
	}

	forEachTool(t, allTools, func(t *testing.T, tool tool) {
		n := newNamespace(t, original...)
		kinds := []workload{deployment, statefulSet, cronJob, pod, job}
		if tool == replace {
			kinds = []workload{deployment, statefulSet, cronJob, pod, jobWithSelector}
		}
		class := n.manifest("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: nfs}, provisioner: example.com/nfs, parameters: {zone: own}}")
		manifests := []*unstructured.Unstructured{class}
		for _, kind := range kinds {
			manifests = append(manifests, n.workload(kind, "image: nginx, tty: true"))
		}
		n.install(tool, manifests...)

		var created []*unstructured.Unstructured
		for _, manifest := range manifests {
			created = append(created, n.get(manifest))
		}
		wantField(t, created[0].Object, "parameters", "{tier: fast, zone: UTC}")
		for _, workload := range created[1:] {
			wantApp(t, workload, "image", "m1.example/docker.io/library/nginx")
			wantApp(t, workload, "env", "[{name: TZ, value: UTC}]")
			wantApp(t, workload, "tty", "null")
		}

		for _, change := range changes {
			t.Logf("the rules are %s", change.name)
			n.setRules(change.rules...)
			n.send(tool, manifests...)
			for _, before := range created {
				// A label is an update that reaches the webhook even if the tool had nothing to send.
				after := n.update(before, func(object *unstructured.Unstructured) {
					testenv.Must(t, unstructured.SetNestedField(object.Object, object.GetResourceVersion(), "metadata", "labels", "seen"))
				})
				for _, path := range []string{"spec", "parameters", "reclaimPolicy"} {
					wantSame(t, path, before, after)
				}
			}
		}
	})
}

func TestAStatefulSetRollsOutWithTheClaimsOfADeletedRule(t *testing.T) {
	forEachTool(t, allTools, func(t *testing.T, tool tool) {
		n := newNamespace(t, timeZone("UTC"),
			rule("claims", "StatefulSet", "{each: spec.volumeClaimTemplates, default: {spec: {storageClassName: fast}}}"))
		manifest := n.workload(statefulSet, "image: 'postgres:17.5'")
		n.install(tool, manifest)
		created := n.get(manifest)

		n.setRules()
		n.send(tool, n.workload(statefulSet, "image: 'postgres:17.6'"))
		updated := n.get(manifest)
		wantSame(t, "spec.volumeClaimTemplates", created, updated)
		wantApp(t, updated, "image", "postgres:17.6")
		wantApp(t, updated, "env", "null")

		// The claims' edit must still be in the record, or this would be refused.
		n.send(tool, n.workload(statefulSet, "image: 'postgres:17.7'"))
		wantSame(t, "spec.volumeClaimTemplates", created, n.get(manifest))
	})
}

func TestARestartTakesOutTheEditsOfDeletedRules(t *testing.T) {
	forEachTool(t, allTools, func(t *testing.T, tool tool) {
		const fields = `tolerations: [{key: own, operator: Exists}],
  containers: [{name: app, image: nginx, args: [--debug], env: [{name: A, value: a}, {name: DEBUG, value: "1"}, {name: B, value: b}]}]`
		n := newNamespace(t, mirror("m1.example"), timeZone("UTC"), team("shop"),
			rule("no-debug", "Workloads", `{target: Containers, remove: [args, "env[name=DEBUG]"]}`),
			rule("spot", "Workloads", "{target: Pod, position: First, default: {spec: {tolerations: [{key: spot, operator: Exists}], securityContext: {runAsNonRoot: true}}}}"),
			rule("recreate", "Deployment", "{set: {spec: {strategy: {type: Recreate}}}}"),
		)
		manifest := n.manifest(deployment.text(fields))
		n.install(tool, manifest)
		created := n.get(manifest)
		wantApp(t, created, "env", "[{name: A, value: a}, {name: B, value: b}, {name: TZ, value: UTC}]")
		wantField(t, created.Object, "spec.strategy", "{type: Recreate}")
		wantField(t, created.Object, "metadata.labels.team", "shop")

		n.setRules()
		restarted := n.restart(manifest)
		bare := newBareNamespace(t)
		untouched := bare.create(bare.manifest(deployment.text(fields)))
		wantSame(t, "spec.template.spec", untouched, restarted)
		wantSame(t, "spec.strategy", untouched, restarted)
		wantField(t, restarted.Object, "metadata.labels.team", "null")
		wantNoRecord(t, restarted.Object)
		wantNoRecord(t, templateOf(restarted))
	})
}

func TestASidecarFollowsItsRuleAndTheOptIn(t *testing.T) {
	forEachTool(t, allTools, func(t *testing.T, tool tool) {
		n := newNamespace(t, sidecar("agent:1"))
		optedIn := n.workload(deployment, "image: nginx")
		annotate(t, templateOf(optedIn), "agent", "true")
		n.install(tool, optedIn)
		created := n.get(optedIn)
		wantField(t, templateOf(created), "spec.initContainers.agent.image", "agent:1")

		n.setRules(sidecar("agent:2"))
		n.send(tool, optedIn)
		wantNoRollout(t, created, n.get(optedIn))
		wantField(t, templateOf(n.restart(optedIn)), "spec.initContainers.agent.image", "agent:2")

		n.send(tool, n.workload(deployment, "image: nginx"))
		optedOut := templateOf(n.get(optedIn))
		wantField(t, optedOut, "spec.initContainers", "null")
		wantField(t, optedOut, "spec.volumes", "null")
		wantNoRecord(t, optedOut)
	})
}

func TestAnEditThatIsMadeAgainKeepsItsPlace(t *testing.T) {
	t.Parallel()
	n := newNamespace(t, timeZone("UTC"))
	manifest := n.workload(deployment, "image: nginx")
	n.install(clientSideApply, manifest)

	n.setRules(timeZone("CET"))
	n.kubectl("set", "env", "deployment/web", "LATER=1")
	wantApp(t, n.get(manifest), "env", `[{name: TZ, value: CET}, {name: LATER, value: "1"}]`)
}

func TestTheEditsOfARuleForCreateStayWhileItExists(t *testing.T) {
	forEachTool(t, allTools, func(t *testing.T, tool tool) {
		n := newNamespace(t, matching("operations: [CREATE]", timeZone("UTC")), matching("operations: [CREATE]", team("shop")))
		manifest := n.workload(deployment, "image: 'nginx:1'")
		n.install(tool, manifest)

		n.send(tool, n.workload(deployment, "image: 'nginx:2'"))
		stored := n.get(manifest)
		wantApp(t, stored, "env", "[{name: TZ, value: UTC}]")
		wantField(t, stored.Object, "metadata.labels.team", "shop")

		// Outside a template such an edit outlives its rule, since an operator may forbid any change of the field.
		n.setRules()
		stored = n.restart(manifest)
		wantApp(t, stored, "env", "null")
		wantField(t, stored.Object, "metadata.labels.team", "shop")
	})
}
