package history_test

import (
	"context"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubegraft/kubegraft/pkg/engine"
)

// earlierRelease answers as kubegraft did before it kept a record, under the rules
// mirror("m1.example") and timeZone("UTC"), for a workload with one container of nginx:1.
// Being a webhook, it leaves managedFields and the last applied configuration as that release did.
func earlierRelease(_ context.Context, request *admissionv1.AdmissionRequest) (engine.Result, error) {
	if request.Kind.Group != "apps" && request.Kind.Group != "batch" {
		return engine.Result{}, nil
	}
	return engine.Result{Patch: []byte(`[
{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "m1.example/docker.io/library/nginx:1"},
{"op": "add", "path": "/spec/template/spec/containers/0/env/-", "value": {"name": "TZ", "value": "UTC"}}]`)}, nil
}

const earlierContainer = "image: 'nginx:1', env: [{name: OWN, value: own}]"

func newNamespaceOfEarlierRelease(t *testing.T) *namespace {
	t.Helper()
	n := newNamespace(t)
	n.kubegraft.Store(new(mutatorFunc(earlierRelease)))
	return n
}

func TestAnUpgradeRestartsNothing(t *testing.T) {
	forEachTool(t, allTools, func(t *testing.T, tool tool) {
		n := newNamespaceOfEarlierRelease(t)
		var manifests, created []*unstructured.Unstructured
		for _, kind := range []workload{deployment, statefulSet, jobWithSelector} {
			manifests = append(manifests, n.workload(kind, earlierContainer))
		}
		n.install(tool, manifests...)
		for _, manifest := range manifests {
			created = append(created, n.get(manifest))
		}

		// The new label gives each object a record of its own.
		n.setRules(mirror("m1.example"), timeZone("UTC"), team("shop"))
		for _, before := range created {
			wantNoRollout(t, before, n.label(before))
		}
		n.send(tool, manifests...)
		for _, before := range created {
			after := n.get(before)
			wantNoRollout(t, before, after)
			wantField(t, after.Object, "metadata.labels.team", "shop")
		}
		if tool == clientSideApply || tool == serverSideApply {
			n.wantEmptyDiff(tool, manifests...)
		}
	})
}

func TestAWorkloadOfAnEarlierReleaseGainsARecordAtItsNextRollout(t *testing.T) {
	forEachTool(t, allTools, func(t *testing.T, tool tool) {
		n := newNamespaceOfEarlierRelease(t)
		manifest := n.workload(deployment, earlierContainer)
		n.install(tool, manifest)

		n.setRules(mirror("m1.example"), timeZone("UTC"))
		manifest = n.workload(deployment, "image: 'nginx:2', env: [{name: OWN, value: own}]")
		n.send(tool, manifest)
		updated := n.get(manifest)
		wantApp(t, updated, "image", "m1.example/docker.io/library/nginx:2")
		wantApp(t, updated, "env", "[{name: OWN, value: own}, {name: TZ, value: UTC}]")

		n.setRules(mirror("m2.example"))
		n.send(tool, manifest)
		wantNoRollout(t, updated, n.get(manifest))
		restarted := n.restart(manifest)
		wantApp(t, restarted, "image", "m2.example/docker.io/library/nginx:2")
		wantApp(t, restarted, "env.OWN.value", "own")
	})
}

// With no record, a value that a rule would write may as well be the user's.
func TestAnUpgradeTakesNothingThatMayBeTheUsers(t *testing.T) {
	forEachTool(t, allTools, func(t *testing.T, tool tool) {
		n := newNamespace(t)
		manifest := n.workload(deployment, "image: m1.example/own/nginx, env: [{name: TZ, value: UTC}]")
		n.install(tool, manifest)

		n.setRules(mirror("m1.example"), timeZone("UTC"))
		n.send(tool, manifest)
		n.kubectl("set", "env", "deployment/web", "LATER=1")

		n.setRules()
		restarted := n.restart(manifest)
		wantApp(t, restarted, "image", "m1.example/own/nginx")
		wantApp(t, restarted, "env", `[{name: TZ, value: UTC}, {name: LATER, value: "1"}]`)
	})
}
