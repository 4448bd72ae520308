package history_test

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A workload is a kind that holds a pod.
type workload struct {
	apiVersion, kind string
	// spec is the kind's spec, with %s in place of the fields of the pod's spec.
	spec string
}

const selectedTemplate = "selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {%s}}"

var (
	pod         = workload{"v1", "Pod", "%s"}
	deployment  = workload{"apps/v1", "Deployment", selectedTemplate}
	daemonSet   = workload{"apps/v1", "DaemonSet", selectedTemplate}
	statefulSet = workload{"apps/v1", "StatefulSet", selectedTemplate + `,
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]`}
	cronJob = workload{"batch/v1", "CronJob", "schedule: '@daily', jobTemplate: {spec: {template: {spec: {restartPolicy: Never, %s}}}}"}
	// The API server generates this Job's selector and labels, and so refuses to replace it with its manifest.
	job             = workload{"batch/v1", "Job", "template: {spec: {restartPolicy: Never, %s}}"}
	jobWithSelector = workload{"batch/v1", "Job", `manualSelector: true, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {restartPolicy: Never, %s}}`}
)

// text returns a manifest whose pod has the given fields, in YAML's flow style.
func (w workload) text(podFields string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: web}, spec: {%s}}", w.apiVersion, w.kind, fmt.Sprintf(w.spec, podFields))
}

// workload returns a manifest whose one container is named app, and has the given fields.
func (n *namespace) workload(kind workload, containerFields string) *unstructured.Unstructured {
	n.t.Helper()
	return n.manifest(kind.text("containers: [{name: app, " + containerFields + "}]"))
}

// rule returns a Mutation that matches some kinds. Its steps are in YAML's flow style.
func rule(name, kinds string, steps ...string) string {
	return fmt.Sprintf("{apiVersion: kubegraft.io/v1alpha1, kind: Mutation, metadata: {name: %s}, spec: {match: {kinds: [%s]}, steps: [%s]}}",
		name, kinds, strings.Join(steps, ", "))
}

// matching returns a rule with a further field in its match.
func matching(field, rule string) string {
	return strings.Replace(rule, "match: {", "match: {"+field+", ", 1)
}

// audited returns a rule in Audit mode.
func audited(rule string) string {
	return strings.Replace(rule, "spec: {", "spec: {mode: Audit, ", 1)
}

// mirror overwrites every image.
func mirror(host string) string {
	return rule("mirror", "Workloads, Pod", fmt.Sprintf(`{target: Containers, set: {image: {$cel: "images.mirror(self.image, '%s')"}}}`, host))
}

// timeZone adds a variable to every container.
func timeZone(zone string) string {
	return rule("time-zone", "Workloads, Pod", "{target: Containers, default: {env: [{name: TZ, value: "+zone+"}]}}")
}

// team adds a label to the object itself, and not to its template.
func team(name string) string {
	return rule("team", "Workloads, Pod", "{default: {metadata: {labels: {team: "+name+"}}}}")
}

// sidecar adds a container and its volume to the pods that opt in.
func sidecar(image string) string {
	return matching(`when: "pod.?metadata.?annotations.?agent.orValue('') == 'true'"`, rule("sidecar", "Workloads, Pod", `{
  target: Pod, position: First, default: {spec: {
    initContainers: [{name: agent, image: "`+image+`", restartPolicy: Always, volumeMounts: [{name: agent, mountPath: /agent}]}],
    volumes: [{name: agent, emptyDir: {}}]}}}`))
}
