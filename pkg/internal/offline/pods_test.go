package offline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
)

const (
	webTemplate = "template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: nginx}]}}"
	selected    = "selector: {matchLabels: {app: web}}, " + webTemplate
	jobTemplate = "template: {spec: {restartPolicy: Never, containers: [{name: app, image: nginx}]}}"

	newImage   = "{target: Containers, set: {image: mirror/nginx}}"
	imagePatch = `[{"op":"replace","path":"/spec/template/spec/containers/0/image","value":"mirror/nginx"}]`
	notShown   = ": its Pods get an edit that is not shown, of "
)

var (
	deployment  = manifest("apps/v1", "Deployment", selected)
	job         = manifest("batch/v1", "Job", jobTemplate)
	cronJob     = manifest("batch/v1", "CronJob", "schedule: '@daily', jobTemplate: {spec: {"+jobTemplate+"}}")
	statefulSet = manifest("apps/v1", "StatefulSet", "serviceName: web, volumeClaimTemplates: [{metadata: {name: data}}], "+selected)
	knative     = manifest("serving.knative.dev/v1", "Service", "template: {spec: {containerConcurrency: 5, containers: [{image: nginx}]}}")

	withPods = Options{Pods: true, OptOutLabel: v1alpha1.DefaultOptOutLabel}
)

// manifest returns a document of two lines.
func manifest(apiVersion, kind, spec string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: web}, spec: {%s}}\n---\n", apiVersion, kind, spec)
}

func forPods(t *testing.T, steps string) *rule.Set {
	t.Helper()
	return ruletest.Compile(t, "match: {kinds: [Pod]}, steps: ["+steps+"]")
}

func annotating(t *testing.T, expression string) *rule.Set {
	t.Helper()
	return forPods(t, `{set: {metadata: {annotations: {a: {$cel: "`+expression+`"}}}}}`)
}

func annotated(value string) string {
	return fmt.Sprintf(`[{"op":"add","path":"/spec/template/metadata/annotations","value":{"a":%q}}]`, value)
}

func checkWithPods(t *testing.T, scenarios map[string]scenario) {
	for name, s := range scenarios {
		s.options = withPods
		t.Run(name, s.check)
	}
}

func TestPodsOfEachKind(t *testing.T) {
	checkWithPods(t, map[string]scenario{
		"workloads": {
			rules: forPods(t, newImage),
			input: deployment + statefulSet + job + cronJob + manifest("apps/v1", "DaemonSet", selected) +
				manifest("apps/v1", "ReplicaSet", selected) + manifest("v1", "ReplicationController", "selector: {app: web}, "+webTemplate),
			patches: []string{
				imagePatch, imagePatch, imagePatch, strings.Replace(imagePatch, "/spec", "/spec/jobTemplate/spec", 1), imagePatch, imagePatch, imagePatch,
			},
		},
		"custom kinds": {
			rules:   forPods(t, newImage),
			input:   knative + manifest("argoproj.io/v1alpha1", "Rollout", selected),
			patches: []string{imagePatch, imagePatch},
		},
		"a template where a rule says that it is": {
			rules: ruletest.Compile(t, "match: {kinds: [Pod]}, steps: ["+newImage+"]",
				"match: {kinds: [example.com/Widget], names: [other]}, podTemplatePath: spec.worker.template, "+labelSteps),
			input:   manifest("example.com/v1", "Widget", "worker: {"+webTemplate+"}"),
			patches: []string{strings.Replace(imagePatch, "/spec", "/spec/worker", 1)},
		},
		"objects that make no Pods": {
			rules: forPods(t, newImage),
			input: manifest("example.com/v1", "Widget", "template: {spec: {size: 1}}") + manifest("apps/v1", "Deployment", "replicas: 2") +
				"{apiVersion: v1, kind: PodTemplate, metadata: {name: web}, " + webTemplate + "}\n---\n" + configMap,
			patches: []string{noPatch, noPatch, noPatch, noPatch},
		},
		"a malformed template": {
			rules:   forPods(t, "{set: {metadata: {labels: {a: b}}}}"),
			input:   strings.Replace(deployment, "{labels: {app: web}}", "{labels: [app]}", 1),
			patches: []string{noPatch},
		},
		"a Pod": {
			rules:   forPods(t, newImage),
			input:   manifest("v1", "Pod", "containers: [{name: app, image: nginx}]"),
			patches: []string{strings.Replace(imagePatch, "/template/spec", "", 1)},
		},
	})
}

func TestAPodIsAsItsControllerSendsIt(t *testing.T) {
	checkWithPods(t, map[string]scenario{
		"the request": {
			rules:   annotating(t, "[request.operation, request.?name.orValue(''), object.metadata.namespace, request.userInfo.username].join(' ')"),
			input:   deployment,
			state:   State{DefaultNamespace: "shop"},
			patches: []string{annotated("CREATE  shop system:serviceaccount:kube-system:replicaset-controller")},
		},
		"the owner": {
			rules:   annotating(t, "object.metadata.ownerReferences[0].kind"),
			input:   deployment + statefulSet,
			patches: []string{annotated("ReplicaSet"), annotated("StatefulSet")},
		},
		"the name": {
			rules:   ruletest.Compile(t, "match: {kinds: [Pod], names: [web-*]}, steps: ["+newImage+"]"),
			input:   deployment + statefulSet + strings.Replace(deployment, "name: web", "name: db", 1),
			patches: []string{imagePatch, imagePatch, noPatch},
		},
		"a Job's labels": {
			rules: ruletest.Compile(t, "match: {kinds: [Pod], objectSelector: {matchExpressions: [{key: batch.kubernetes.io/job-name, operator: Exists}]}}, "+
				"steps: [{set: {metadata: {labels: {a: b}}}}]"),
			input:   job + deployment,
			patches: []string{`[{"op":"add","path":"/spec/template/metadata","value":{"labels":{"a":"b"}}}]`, noPatch},
		},
		"a StatefulSet's claims": {
			rules:   annotating(t, "pod.spec.volumes.map(v, v.name).join(',')"),
			input:   statefulSet,
			patches: []string{annotated("data")},
		},
		"a volume beside the claims, and a mount of one": {
			rules: forPods(t, "{position: First, default: {spec: {volumes: [{name: tmp, emptyDir: {}}]}}}, "+
				"{target: Containers, default: {volumeMounts: [{name: data, mountPath: /data}]}}"),
			input: statefulSet,
			patches: []string{`[{"op":"add","path":"/spec/template/spec/containers/0/volumeMounts","value":[{"name":"data","mountPath":"/data"}]},` +
				`{"op":"add","path":"/spec/template/spec/volumes","value":[{"name":"tmp","emptyDir":{}}]}]`},
		},
		"the claimed guard": {
			rules:   forPods(t, "{set: {metadata: {labels: {app: other, team: shop, canary: 'true'}}}}"),
			input:   strings.Replace(deployment, "selector: {", "selector: {matchExpressions: [{key: canary, operator: DoesNotExist}], ", 1),
			patches: []string{`[{"op":"add","path":"/spec/template/metadata/labels/team","value":"shop"}]`},
			notes: recordedNotes{`in.yaml:1: Pod of Deployment web: rule "a" did not change metadata.labels.app, metadata.labels.canary: ` +
				"the controller's selector may need it as it is"},
		},
	})
}

func TestPodsOptOutAsInACluster(t *testing.T) {
	const ignore = v1alpha1.DefaultOptOutLabel + ": 'true'"
	rules := forPods(t, newImage)
	checkWithPods(t, map[string]scenario{
		"by the template": {rules: rules, input: strings.Replace(deployment, "{labels: {", "{labels: {"+ignore+", ", 1), patches: []string{noPatch}},
		"by the namespace": {
			rules: rules, input: deployment, patches: []string{noPatch},
			state: State{NamespaceLabels: map[string]string{v1alpha1.DefaultOptOutLabel: "true"}},
		},
		"not by the workload's own label": {
			rules: rules, input: strings.Replace(deployment, "{name: web}", "{name: web, labels: {"+ignore+"}}", 1), patches: []string{imagePatch},
		},
	})
}

func TestPodsFollowTheTemplateAsTheRulesLeftIt(t *testing.T) {
	const onTemplate = "match: {kinds: [Deployment]}, steps: [{target: Containers, set: {image: mirror/nginx}}]"
	onPod := func(image string) string {
		return "match: {kinds: [Pod]}, steps: [{target: Containers, containers: {images: [mirror/*]}, set: {image: " + image + "}}]"
	}
	checkWithPods(t, map[string]scenario{
		"one patch has the net change": {
			rules:   ruletest.Compile(t, onTemplate, onPod("other")),
			input:   deployment,
			patches: []string{strings.Replace(imagePatch, "mirror/nginx", "other", 1)},
		},
		"edits that cancel each other": {rules: ruletest.Compile(t, onTemplate, onPod("nginx")), input: deployment, patches: []string{noPatch}},
		"new Pods get what an update holds back": {
			rules:   ruletest.Compile(t, "match: {kinds: [Deployment, Pod]}, steps: ["+newImage+"]", strings.Replace(onTemplate, "image: mirror/nginx", "tty: true", 1)),
			input:   deployment,
			files:   map[string]string{"old.yaml": deployment},
			state:   State{OldPath: "old.yaml"},
			patches: []string{imagePatch},
		},
		"a list keeps its other items": {
			rules:   forPods(t, "{position: First, default: {spec: {containers: [{name: proxy, image: envoy}]}}}"),
			input:   deployment,
			patches: []string{`[{"op":"add","path":"/spec/template/spec/containers/0","value":{"name":"proxy","image":"envoy"}}]`},
		},
	})
}

func TestEditsThatATemplateCannotHold(t *testing.T) {
	const (
		ofDeployment = "in.yaml:1: Deployment web" + notShown
		madeUp       = ": it depends on a name or a label that the controller chooses"
		controllers  = ": the controller writes this, and not the template"
	)
	beside := func(step string) *rule.Set { return forPods(t, step+", "+newImage) }
	checkWithPods(t, map[string]scenario{
		"a value from a made-up name": {
			rules: beside("{target: Containers, set: {env: [{name: POD, value: {$cel: object.metadata.generateName.upperAscii()}}]}}"),
			input: deployment, patches: []string{imagePatch},
			notes: recordedNotes{ofDeployment + "spec.containers[name=app].env[name=POD]" + madeUp},
		},
		"an edit of one Pod alone": {
			rules: ruletest.Compile(t, "match: {kinds: [Pod], names: [web-0]}, steps: ["+newImage+"]"),
			input: statefulSet, patches: []string{noPatch},
			notes: recordedNotes{"in.yaml:1: StatefulSet web" + notShown + "spec.containers[name=app].image" + madeUp},
		},
		"a mount whose volume is left out": {
			rules: beside("{default: {spec: {volumes: [{name: own, configMap: {name: {$cel: 'object.metadata.ownerReferences[0].name'}}}]}}}, " +
				"{target: Containers, default: {volumeMounts: [{name: own, mountPath: /own}]}}"),
			input: deployment, patches: []string{imagePatch},
			notes: recordedNotes{
				ofDeployment + "spec.volumes[name=own]" + madeUp,
				ofDeployment + `spec.containers[name=app].volumeMounts[mountPath="/own"]: it is not valid in the template: ` +
					`spec.template.spec.containers[name=app].volumeMounts[mountPath="/own"].name: the pod has no volume of this name`,
			},
		},
		"the Pod's own metadata": {
			rules: beside("{set: {metadata: {generateName: other-}}}"),
			input: deployment, patches: []string{imagePatch},
			notes: recordedNotes{ofDeployment + "metadata.generateName" + controllers},
		},
		"a claim": {
			rules: beside("{each: spec.volumes, set: {persistentVolumeClaim: {readOnly: true}}}"),
			input: statefulSet, patches: []string{imagePatch},
			notes: recordedNotes{"in.yaml:1: StatefulSet web" + notShown + "spec.volumes[name=data].persistentVolumeClaim.readOnly" + controllers},
		},
		"the last claim removed": {
			rules: beside("{remove: ['spec.volumes[name=data]']}"),
			input: statefulSet, patches: []string{imagePatch},
			notes: recordedNotes{"in.yaml:1: StatefulSet web" + notShown + "spec.volumes[name=data]" + controllers},
		},
		"a deadline, which suits only a Job": {
			rules: forPods(t, "{default: {spec: {activeDeadlineSeconds: 60}}}"),
			input: deployment + job, patches: []string{noPatch, `[{"op":"add","path":"/spec/template/spec/activeDeadlineSeconds","value":60}]`},
			notes: recordedNotes{ofDeployment + "spec.activeDeadlineSeconds: it is not valid in the template: " +
				"spec.template.spec.activeDeadlineSeconds: cannot be set in this kind"},
		},
		"what Knative forbids": {
			rules: beside("{default: {spec: {dnsConfig: {searches: [a]}, volumes: [{name: node, hostPath: {path: /}}]}}}"),
			input: knative, patches: []string{imagePatch},
			notes: recordedNotes{
				"in.yaml:1: Service web" + notShown + "spec.dnsConfig.searches[=a]: Knative forbids it in a template",
				"in.yaml:1: Service web" + notShown + "spec.volumes[name=node]: Knative forbids it in a template",
			},
		},
	})
}

func TestUnseenPodsAreNotedOnce(t *testing.T) {
	checkScenarios(t, map[string]scenario{
		"only Pod rules": {
			rules: forPods(t, newImage), input: configMap + "---\n" + deployment + job,
			patches: []string{noPatch, noPatch, noPatch}, notes: recordedNotes{"unseen Pods: in.yaml:6: Deployment web"},
		},
		"a rule for the workload": {
			rules: ruletest.Compile(t, "match: {kinds: [Deployment, Pod]}, steps: ["+newImage+"]"), input: deployment, patches: []string{imagePatch},
		},
	})
}
