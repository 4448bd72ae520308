package lint

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
)

func check(t *testing.T, specs ...string) []rule.Problem {
	t.Helper()
	return Check(ruletest.Compile(t, specs...))
}

// expect wants one warning with the given text or, if that is empty, none.
func expect(t *testing.T, got []rule.Problem, want string) {
	t.Helper()
	if want == "" && got != nil || want != "" && (len(got) != 1 || !strings.Contains(got[0].String(), want)) {
		t.Errorf("warnings = %q, want %q", got, want)
	}
}

func spec(match, step string) string { return "match: {" + match + "}, steps: [{" + step + "}]" }

func TestConflictsByMatch(t *testing.T) {
	const pod = "kinds: [Pod], "
	tests := []struct {
		a, b     string
		conflict bool
	}{
		{"kinds: [Workloads]", "kinds: [Job, CronJob]", true},
		{"kinds: [Workloads]", "kinds: [Pod]", false},
		{pod + "operations: [CREATE]", pod + "operations: [UPDATE]", false},
		{pod + "os: linux", pod + "os: windows", false},
		{pod + "os: linux", pod, true},
		{pod + "names: [a, b]", pod + "names: [c]", false},
		{pod + "namespaces: [team-*]", pod + "namespaces: ['*-prod']", true},
		{pod + "namespaces: [team-*]", pod + "namespaces: [team-a]", true},
		{pod + "namespaces: [team-*]", pod + "namespaces: [ops-*]", false},
		{pod + "namespaces: ['*-dev']", pod + "namespaces: ['*-prod']", false},
		{pod + "namespaces: [team-a-*]", pod + "excludeNamespaces: [team-*]", false},
		{pod + "namespaces: [team-*]", pod + "excludeNamespaces: [team-a]", true},
		{"kinds: [Node], namespaces: [a]", "kinds: [Node], namespaces: [b]", true},
		{"kinds: [Namespace], namespaces: [a]", "kinds: [Namespace], namespaces: [b]", false},
		{pod + "objectSelector: {matchLabels: {a: x}}", pod + "objectSelector: {matchLabels: {a: z}}", false},
		{pod + "objectSelector: {matchLabels: {a: x}}", pod + "objectSelector: {matchLabels: {b: z}}", true},
		{pod + "namespaceSelector: {matchLabels: {a: x}}", pod + "namespaceSelector: {matchExpressions: [{key: a, operator: DoesNotExist}]}", false},
		{pod + "objectSelector: {matchExpressions: [{key: a, operator: Exists}]}", pod + "objectSelector: {matchExpressions: [{key: a, operator: NotIn, values: [x]}]}", true},
		{pod + "when: has(object.spec.os)", pod + "when: '!has(object.spec.os)'", false},
		{pod + "when: has(object.spec.os)", pod, true},
	}
	for _, test := range tests {
		t.Run(test.a+" and "+test.b, func(t *testing.T) {
			var want string
			if test.conflict {
				want = `rules.yaml:4: rule "b": spec.steps[0].set.metadata.labels.team: this is "z", but rule "a" (rules.yaml:2) makes it "x"; where both match, this rule wins`
			}
			expect(t, check(t, spec(test.a, "set: {metadata: {labels: {team: x}}}"), spec(test.b, "set: {metadata: {labels: {team: z}}}")), want)
		})
	}
}

func TestConflictsByStep(t *testing.T) {
	const each = "target: Containers, "
	tests := []struct{ name, a, b, want string }{
		{"one value", "set: {spec: {replicas: 2}}", "set: {spec: {replicas: 2}}", ""},
		{"one quantity", each + "set: {resources: {limits: {cpu: 500m}}}", each + "set: {resources: {limits: {cpu: '0.5'}}}", ""},
		{"two defaults", each + "default: {workingDir: /a}", each + "default: {workingDir: /b}", "that rule wins"},
		{"two targets", "target: Pod, set: {spec: {hostname: a}}", "set: {spec: {template: {spec: {hostname: b}}}}", "this rule wins"},
		{"a list that is one value", each + "set: {args: [a]}", each + "set: {args: [b]}", `this is ["b"]`},
		{"a list that merges", each + "set: {securityContext: {capabilities: {add: [A]}}}", each + "set: {securityContext: {capabilities: {add: [B]}}}", ""},
		{"one item", each + "set: {env: [{name: A, value: a}]}", each + "each: 'env[name=A]', set: {value: b}", `this is "b"`},
		{"two sources of one variable", each + "set: {env: [{name: A, value: a}]}", each + "set: {env: [{name: A, valueFrom: {fieldRef: {fieldPath: b}}}]}", "this is a choice of valueFrom"},
		{"two sorts of handler", each + "default: {lifecycle: {preStop: {exec: {command: [a]}}}}", each + "default: {lifecycle: {preStop: {sleep: {seconds: 1}}}}", "makes it a choice of exec; where both match, that rule wins"},
		{"two handlers", each + "set: {lifecycle: {postStart: {exec: {command: [a]}}}}", each + "set: {lifecycle: {preStop: {sleep: {seconds: 1}}}}", ""},
		{"two items", each + "set: {env: [{name: A, value: a}]}", each + "set: {env: [{name: B, value: b}]}", ""},
		{"two items by a defaulted key", each + "set: {ports: [{containerPort: 53, name: a}]}", each + "set: {ports: [{containerPort: 53, protocol: UDP, name: b}]}", ""},
		{"two containers", each + "containers: {names: [a]}, set: {image: a}", each + "containers: {excludeNames: [a]}, set: {image: b}", ""},
		{"two types of container", each + "containers: {types: [Init]}, set: {image: a}", each + "containers: {types: [Sidecar]}, set: {image: b}", ""},
		{"a container by name", "target: Pod, set: {spec: {containers: [{name: a, image: a}]}}", each + "set: {image: b}", "this rule wins"},
		{"another container by name", "target: Pod, set: {spec: {containers: [{name: a, image: a}]}}", each + "containers: {names: [b]}, set: {image: b}", ""},
		{"a value that builds on the last", each + "set: {image: a}", each + `set: {image: {$cel: "'mirror/' + self.image"}}`, ""},
		{"a value from elsewhere", each + "set: {image: a}", each + "set: {image: {$cel: request.name}}", `the result of "request.name"`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			expect(t, check(t, spec("kinds: [Deployment]", test.a), spec("kinds: [Deployment]", test.b)), test.want)
		})
	}
}

func TestAuditRuleConflictsWithNothing(t *testing.T) {
	expect(t, check(t, spec("kinds: [Pod]", "set: {spec: {hostname: a}}"), "mode: Audit, "+spec("kinds: [Pod]", "set: {spec: {hostname: b}}")), "")
}

func TestSingleRules(t *testing.T) {
	const knative = "serving.knative.dev/Service"
	tests := []struct{ kinds, step, want string }{
		{"Workloads, Pod", "target: Containers, default: {imagePullPolicy: Always}", "default.imagePullPolicy: the API server fills this in before admission"},
		{"Pod", "target: Pod, default: {spec: {dnsPolicy: None, hostname: a}}", `fills this in with "ClusterFirst"`},
		{"Deployment", "default: {spec: {strategy: {rollingUpdate: {maxSurge: 1}}}}", `with "25%"`},
		{"Pod", "target: Containers, each: ports, default: {protocol: UDP}", `with "TCP"`},
		{"Pod", "target: Containers, default: {livenessProbe: {timeoutSeconds: 5}}", "with 1"},
		{"Pod", "target: Containers, default: {livenessProbe: {httpGet: {path: /up, port: 80}, timeoutSeconds: 5}}", ""},
		{"Pod", "target: Containers, set: {imagePullPolicy: Always}", ""},
		{"Pod", "default: {spec: {securityContext: {runAsNonRoot: true}}}", ""},
		{"Pod", "default: {spec: {containers: [{name: a, image: a, imagePullPolicy: Always}]}}", ""},
		{knative, "target: Containers, default: {imagePullPolicy: Always}", ""},

		{knative, "target: Containers, default: {lifecycle: {postStart: {exec: {command: [a]}}}}", "default.lifecycle: Knative forbids this field; match its Pods"},
		{knative, "target: Pod, default: {spec: {dnsConfig: {options: [{name: a}]}}}", "unless kubernetes.podspec-dnsconfig is enabled"},
		{knative, "target: Pod, default: {spec: {tolerations: [{key: a}, {key: b}]}}", "spec.tolerations: Knative forbids"},
		{knative, "set: {spec: {template: {spec: {volumes: [{name: a, hostPath: {path: /a}}]}}}}", "volumes[0].hostPath: Knative forbids"},
		{knative, "set: {metadata: {annotations: {autoscaling.knative.dev/min-scale: 1}}}", "they belong in spec.template.metadata.annotations"},
		{knative, "target: Pod, set: {metadata: {annotations: {autoscaling.knative.dev/min-scale: 1}}}", ""},
		{knative, "target: Containers, remove: [lifecycle]", ""},
		{"example.com/Service", "target: Pod, default: {spec: {hostname: a}}", ""},
	}
	for _, test := range tests {
		t.Run(test.step, func(t *testing.T) {
			expect(t, check(t, spec("kinds: ["+test.kinds+"]", test.step)), test.want)
		})
	}
}

func TestWildcardNames(t *testing.T) {
	expect(t, check(t, spec("kinds: [Pod]", "target: Containers, set: {env: [{name: '*', value: x}]}")), "is no glob")
	expect(t, check(t, spec("kinds: [Pod]", "target: Containers, set: {env: [{name: HOSTS, value: '*'}]}")), "")
}

func TestShippedRulesAreClean(t *testing.T) {
	samples, err := filepath.Glob("../../../config/samples/*/rule.yaml")
	if err != nil || len(samples) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	catalog := schema.NewCatalog()
	clean := func(paths, presets []string) {
		rules, err := rule.Load(paths, presets, catalog)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, Check(rules), "")
	}
	clean(nil, rule.PresetNames())
	for _, sample := range samples {
		clean([]string{sample}, nil)
	}
}
