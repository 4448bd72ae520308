package export_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// podKind is a kind that holds a pod.
type podKind struct {
	apiVersion, kind string
	// spec has %s in place of the pod's template. It is empty for a Pod.
	spec string
}

const (
	selecting = "selector: {matchLabels: {app: web}}, template: %s"
	app       = "containers: [{name: app, image: app}]"
)

var (
	pod         = podKind{"v1", "Pod", ""}
	deployment  = podKind{"apps/v1", "Deployment", selecting}
	statefulSet = podKind{"apps/v1", "StatefulSet", selecting}
	job         = podKind{"batch/v1", "Job", "manualSelector: true, " + selecting}
	cronJob     = podKind{"batch/v1", "CronJob", "schedule: '@daily', jobTemplate: {spec: {template: %s}}"}
	podKinds    = []podKind{
		pod, deployment, job, cronJob,
		statefulSet, {"apps/v1", "DaemonSet", selecting}, {"apps/v1", "ReplicaSet", selecting},
		{"v1", "ReplicationController", "selector: {app: web}, template: %s"},
	}
)

// object makes one from the fields of its pod's metadata and spec.
func (k podKind) object(t *testing.T, namespace, metadata, spec string) *object {
	t.Helper()
	if strings.HasSuffix(k.kind, "Job") {
		spec = "restartPolicy: Never, " + spec
	}
	body := fmt.Sprintf("metadata: {labels: {app: web}, %s}, spec: {%s}", metadata, spec)
	if k != pod {
		body = "spec: {" + fmt.Sprintf(k.spec, "{"+body+"}") + "}"
	}
	o := testenv.Object(t, fmt.Sprintf("{apiVersion: %s, kind: %s, %s}", k.apiVersion, k.kind, strings.ReplaceAll(body, "\t", " ")))
	o.SetName("web")
	o.SetNamespace(namespace)
	return o
}

// podOf returns the Pod that a workload's controller would make, or nil if the object has no pod template.
func podOf(t *testing.T, workload *object) *object {
	t.Helper()
	for _, path := range templatePaths {
		if template, found, _ := unstructured.NestedMap(workload.Object, path...); found {
			made := &object{Object: template}
			made.SetAPIVersion(pod.apiVersion)
			made.SetKind(pod.kind)
			made.SetNamespace(workload.GetNamespace())
			made.SetName(workload.GetName())
			return made
		}
	}
	return nil
}

var templatePaths = [][]string{{"spec", "template"}, {"spec", "jobTemplate", "spec", "template"}}
