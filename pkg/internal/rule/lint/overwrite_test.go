package lint

import (
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
)

func TestOverwritesInATemplate(t *testing.T) {
	const (
		knative    = "serving.knative.dev/Service"
		widget     = "example.com/Widget"
		containers = "target: Containers, "
		pod        = "target: Pod, "
		image      = containers + "set: {image: a}"
	)
	tests := []struct{ kinds, step, want string }{
		{"Workloads, Pod", image, "set.image: this can overwrite a user's value in a pod template; while the webhook is down, a manifest that is " +
			"sent again undoes the edit and starts a rollout; match only Pod instead, or use default if the user's value may stay"},
		{"Pod", image, ""},
		{"Job, CronJob", image, "is refused, since a Job's template is immutable"},
		{"CronJob", image, "sent again undoes the edit; match"},
		{"Deployment", containers + "default: {image: a}", ""},
		{"Deployment", pod + "remove: [spec.hostNetwork, spec.hostPID]}, {" + image, "steps[0].remove[0]: this can remove a user's value"},
		{"Deployment", pod + "each: spec.volumes, remove: [.]", "can remove"},
		{"Deployment", "set: {spec: {template: {spec: {hostname: a}}}}", "set.spec.template.spec.hostname: this can overwrite"},
		{"Deployment", "set: {metadata: {annotations: {a: b}}, spec: {replicas: 2}}", ""},
		{"ConfigMap", "remove: [data]", ""},

		{"Deployment", pod + "set: {metadata: {annotations: {a: b}}}", "or use default"},
		{"Deployment", pod + "set: {metadata: {labels: {a: b}}}", ""},
		{"Deployment", containers + "set: {env: [{name: A, value: a}]}", "env[0].value: this can overwrite"},
		{"Deployment", containers + `set: {args: {$cel: "self.args + ['-v']"}}`, "set.args: this can overwrite"},
		{"Deployment", containers + `set: {env: {$cel: "[{'name': 'A', 'value': 'a'}]"}}`, "set.env: this can overwrite"},
		{"Deployment", pod + "set: {spec: {volumes: [{name: a, emptyDir: {}}]}}", "volumes[0].emptyDir: this can overwrite"},
		{"Deployment", pod + "set: {spec: {securityContext: {}}}", ""},
		{"Deployment", pod + "set: {spec: {imagePullSecrets: [{name: a}], tolerations: [{key: a, operator: Exists}]}}", ""},
		{"Deployment", pod + "set: {spec: {tolerations: [{key: a, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]}}", "tolerationSeconds: this can"},
		{"Deployment", containers + "set: {securityContext: {capabilities: {drop: [ALL]}}, envFrom: [{secretRef: {name: a}}]}", ""},
		{"Deployment", containers + `set: {securityContext: {capabilities: {drop: {$cel: "['ALL']"}}}}`, ""},

		{"Deployment", containers + "when: '!has(self.workingDir)', set: {workingDir: /a}", ""},
		{"Deployment", containers + "when: '!has(self.workingDir) || self.name == \"a\"', set: {workingDir: /a}", "can overwrite"},
		{"Deployment", containers + "when: '!has(self.workingDir)', set: {image: a}", "can overwrite"},
		{"Deployment", containers + "when: 'has(self.workingDir)', set: {workingDir: /a}", "can overwrite"},
		{"Deployment", pod + "when: 'has(pod.spec) && !pod.spec.?securityContext.hasValue()', set: {spec: {securityContext: {runAsUser: 1}}}", ""},

		{knative, image, "starts a rollout"},
		{knative, pod + "set: {metadata: {annotations: {autoscaling.knative.dev/min-scale: 1}}, spec: {containerConcurrency: 5}}", ""},
		{knative, containers + "remove: [lifecycle.preStop]", ""},
		{widget, image, "starts a rollout"},
		{widget, pod + "set: {metadata: {annotations: {a: b}}}", "can overwrite"},
		{widget, "set: {spec: {template: {metadata: {annotations: {a: b}}, spec: {project: a}}}}", ""},
	}
	for _, test := range tests {
		t.Run(test.kinds+" "+test.step, func(t *testing.T) {
			rules := ruletest.Compile(t, spec("kinds: ["+test.kinds+"]", test.step))
			expect(t, OverwritesTemplate(rules.Rules()[0]), test.want)
		})
	}
}

func TestDefaultIsNotSuggestedWhereItCouldNotWork(t *testing.T) {
	got := Check(ruletest.Compile(t, spec("kinds: [Workloads]", "target: Containers, set: {imagePullPolicy: Always}")))
	expect(t, got, "starts a rollout; match only Pod instead")
	if len(got) == 1 && strings.Contains(got[0].Message, "default") {
		t.Errorf("the warning is %q", got[0].Message)
	}
}

func TestAnAuditRuleOverwritesNothing(t *testing.T) {
	expect(t, Check(ruletest.Compile(t, "mode: Audit, "+spec("kinds: [Workloads]", "target: Containers, set: {image: a}"))), "")
}
