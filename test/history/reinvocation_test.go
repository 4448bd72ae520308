package history_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubegraft/kubegraft/pkg/engine"
)

// injectMesh is somebody else's webhook. It adds a container to a Deployment or a
// Pod, and a variable to every container.
func injectMesh(_ context.Context, request *admissionv1.AdmissionRequest) (engine.Result, error) {
	if request.Kind.Kind != "Deployment" && request.Kind.Kind != "Pod" {
		return engine.Result{}, nil
	}
	object := &unstructured.Unstructured{}
	if err := json.Unmarshal(request.Object.Raw, object); err != nil {
		return engine.Result{}, err
	}
	containers := field(templateOf(object), "spec.containers").([]any)
	if field(containers, "mesh") == nil {
		containers = append(containers, map[string]any{"name": "mesh", "image": "envoy:1"})
	}
	for _, container := range containers {
		if field(container, "env.MESH") == nil {
			env, _ := field(container, "env").([]any)
			container.(map[string]any)["env"] = append(env, map[string]any{"name": "MESH", "value": "enabled"})
		}
	}
	value, err := json.Marshal(containers)
	path := strings.Join(append(templatePath(object), "spec", "containers"), "/")
	return engine.Result{Patch: fmt.Appendf(nil, `[{"op": "replace", "path": "/%s", "value": %s}]`, path, value)}, err
}

func logShipper(image string) string {
	return rule("logs", "Workloads, Pod", "{target: Pod, default: {spec: {containers: [{name: logs, image: '"+image+"'}]}}}")
}

// wantMeshed requires the edits of both webhooks in every container, whichever of them added it.
func wantMeshed(t *testing.T, object *unstructured.Unstructured, mirrorHost, zone, logsImage string) {
	t.Helper()
	for name, image := range map[string]string{"app": "nginx:1", "logs": logsImage, "mesh": "envoy:1"} {
		container := "spec.containers." + name
		wantField(t, templateOf(object), container+".image", mirrorHost+"/docker.io/library/"+image)
		wantField(t, templateOf(object), container+".env.TZ.value", zone)
		wantField(t, templateOf(object), container+".env.MESH.value", "enabled")
	}
}

func TestASecondCallAfterAnotherWebhook(t *testing.T) {
	forEachTool(t, allTools, func(t *testing.T, tool tool) {
		n := newNamespace(t, mirror("m1.example"), timeZone("UTC"), logShipper("logs:1"))
		n.serve(injectMesh)
		manifest := n.workload(deployment, "image: 'nginx:1'")
		n.install(tool, manifest)
		created := n.get(manifest)
		wantMeshed(t, created, "m1.example", "UTC", "logs:1")

		t.Log("the rules are the same")
		n.send(tool, manifest)
		wantNoRollout(t, created, n.get(manifest))

		t.Log("the rules have changed")
		n.setRules(mirror("m2.example"), timeZone("CET"), logShipper("logs:2"))
		wantNoRollout(t, created, n.label(manifest))
		n.send(tool, manifest)
		wantNoRollout(t, created, n.get(manifest))
		wantMeshed(t, n.restart(manifest), "m2.example", "CET", "logs:2")

		t.Log("the rules are deleted")
		n.setRules()
		n.kubectl("set", "image", "deployment/web", "app=nginx:2")
		template := templateOf(n.get(manifest))
		wantField(t, template, "spec.containers.logs", "null")
		wantField(t, template, "spec.containers.mesh.image", "envoy:1")
		wantField(t, template, "spec.containers.mesh.env", "[{name: MESH, value: enabled}]")
		wantField(t, template, "spec.containers.app.env", "[{name: MESH, value: enabled}]")
		wantNoRecord(t, template)
	})
}

func TestASecondCallForAPodDoesNotNestTheMirror(t *testing.T) {
	t.Parallel()
	n := newNamespace(t, mirror("m1.example"), timeZone("UTC"), logShipper("logs:1"))
	replicaSet := n.create(replicaSetOf(t, n.create(n.workload(deployment, "image: 'nginx:1'")), "1"))

	n.serve(injectMesh)
	n.setRules(mirror("m2.example"), timeZone("UTC"), logShipper("logs:1"))
	wantMeshed(t, n.create(podOf(replicaSet)), "m2.example", "UTC", "logs:1")
}
