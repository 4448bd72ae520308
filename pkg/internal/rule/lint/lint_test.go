package lint

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/load"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
)

// check leaves out the warning about overwriting in a template. It has tests of its own, and many rules here would get it too.
func check(t *testing.T, specs ...string) []rule.Problem {
	t.Helper()
	rules := ruletest.Compile(t, specs...)
	warnings := Check(rules)
	for _, r := range rules.Rules() {
		overwrites := OverwritesTemplate(r)
		warnings = slices.DeleteFunc(warnings, func(warning rule.Problem) bool { return slices.Contains(overwrites, warning) })
	}
	return warnings
}

// expect wants one warning with the given text or, if that is empty, none.
func expect(t *testing.T, got []rule.Problem, want string) {
	t.Helper()
	if want == "" && len(got) > 0 || want != "" && (len(got) != 1 || !strings.Contains(got[0].String(), want)) {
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
	const (
		knative  = "serving.knative.dev/Service"
		notReady = "{key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 30}"
		readPods = "{apiGroups: [''], resources: [pods], verbs: [get]}"
	)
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

		{"Job", "default: {spec: {backoffLimit: 1}}", "backoffLimit: the API server fills this in for kind Job before admission, so default never"},
		{"CronJob", "default: {spec: {jobTemplate: {spec: {backoffLimit: 1}}}}", ""},
		{"Workloads, Pod", "target: Pod, default: {spec: {enableServiceLinks: false}}", "with true for kind Pod"},
		{"Workloads", "target: Pod, default: {spec: {enableServiceLinks: false, serviceAccountName: a}}", ""},
		{"HorizontalPodAutoscaler", "default: {spec: {minReplicas: 2}}", "with 1"},
		{"HorizontalPodAutoscaler", "default: {spec: {behavior: {scaleUp: {selectPolicy: Min}}}}", "wherever behavior is present"},
		{"HorizontalPodAutoscaler", "default: {spec: {behavior: {scaleDown: {stabilizationWindowSeconds: 60}}}}", ""},
		{"Service", "default: {spec: {externalTrafficPolicy: Local}}", `with "Cluster" before admission, in the objects that need it`},
		{"PersistentVolume", "default: {spec: {persistentVolumeReclaimPolicy: Delete}}", `with "Retain"`},
		{"StatefulSet", "default: {spec: {serviceName: a}}", "fills this in before admission"},
		{"Pod", "default: {spec: {serviceAccountName: a}}", `with "default" for kind Pod`},
		{"Pod", "default: {spec: {priority: 1}}", "for kind Pod"},
		{"Pod", "default: {spec: {priorityClassName: low}}", ""},
		{"Pod", "target: Containers, default: {resources: {requests: {cpu: 1}}}", ""},
		{"Pod", "default: {spec: {tolerations: [" + notReady + "]}}", `adds the item [key="node.kubernetes.io/not-ready",operator=Exists,effect=NoExecute] to a Pod`},
		{"Pod", "set: {spec: {tolerations: [" + notReady + "]}}", ""},
		{"Pod", "default: {spec: {tolerations: [{key: spot, operator: Exists}]}}", ""},
		{"Workloads", "target: Pod, default: {spec: {tolerations: [" + notReady + "]}}", ""},

		{"Pod", "each: spec.ephemeralContainers, set: {tty: true}", "steps[0].each: this can have no effect: ephemeral containers"},
		{"Workloads", "target: Pod, remove: [spec.hostname, 'spec.ephemeralContainers[*].tty']", "remove[1]: this can have no effect"},
		{"Pod, Deployment", "remove: [status.conditions]", "remove[0]: this can have no effect: the API server discards the status"},
		{"Deployment", "set: {status: {replicas: 1}}", "set.status: this can have no effect"},
		{"Node", "set: {status: {capacity: {example.com/gpu: 1}}}", ""},
		{"example.com/Widget", "set: {status: {ready: true}}", ""},

		{"Role", "set: {rules: [" + readPods + "]}", "set.rules: the items of this list have no identity"},
		{"Role", "default: {rules: [" + readPods + "]}", ""},
		{"Role", "remove: [rules]}, {default: {rules: [" + readPods + "]}", ""},
		{"Role", "set: {rules: []}", ""},
		{"NetworkPolicy", "set: {spec: {ingress: [{from: [{podSelector: {}}]}]}}", "spec.ingress: the items"},
		{"example.com/Widget", "set: {spec: {parts: [{id: {$cel: request.name}}]}}", "spec.parts: the items"},
		{"example.com/Widget", "set: {spec: {parts: {$cel: 'object.spec.parts + [{\"id\": 1}]'}}}", ""},
		{"Service", "set: {spec: {loadBalancerSourceRanges: [10.0.0.0/8]}}", ""},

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

func TestANodeKeepsItsStatusOnlyWhenItIsCreated(t *testing.T) {
	expect(t, check(t, spec("kinds: [Node], operations: [UPDATE]", "remove: [status.images]")), "discards the status")
}

func TestCustomKindsByTheirCRD(t *testing.T) {
	var crd apiextensionsv1.CustomResourceDefinition
	err := yaml.UnmarshalStrict([]byte(`
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, properties: {ready: {type: boolean}}}
            spec:
              type: object
              properties:
                size: {type: integer, default: 3}
                colour: {type: string}
                tls: {type: object, properties: {port: {type: integer, default: 443}, secret: {type: string}}}
`), &crd)
	if err != nil {
		t.Fatal(err)
	}
	for step, want := range map[string]string{
		"default: {spec: {size: 1, colour: red}}":         "size: the API server fills this in with 3 before admission, so default never",
		"default: {spec: {tls: {port: 8443}}}":            "wherever tls is present",
		"default: {spec: {tls: {port: 8443, secret: a}}}": "",
		"set: {status: {ready: true}}":                    "discards the status",
	} {
		t.Run(step, func(t *testing.T) {
			text := "apiVersion: kubegraft.io/v1alpha1\nkind: Mutation\nmetadata: {name: a}\nspec: {" + spec("kinds: [example.com/Widget]", step) + "}"
			file := filepath.Join(t.TempDir(), "rule.yaml")
			if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			rules, err := load.Rules([]string{file}, nil, kubeschema.NewCatalog(&crd))
			if err != nil {
				t.Fatal(err)
			}
			expect(t, Check(rules), want)
		})
	}
}

func TestSetsThatRemoveNothing(t *testing.T) {
	for subjects, want := range map[string]string{
		`[]`: "set keeps those",
		`{$cel: "self.subjects.filter(s, s.name != 'a')"}`:                                      "set keeps those",
		`{$cel: "self.?subjects.orValue([]).filter(s, s.name != 'a')"}`:                         "set keeps those",
		`{$cel: "['a'].filter(n, n != self.roleRef.name).map(n, {'kind': 'User', 'name': n})"}`: "",
	} {
		expect(t, check(t, spec("kinds: [RoleBinding]", "set: {subjects: "+subjects+"}")), want)
	}
}

func TestRemovingAnOlderSpelling(t *testing.T) {
	expect(t, check(t, spec("kinds: [Pod]", "remove: [spec.serviceAccount]")), "serviceAccountName, which goes too")
	expect(t, check(t, spec("kinds: [Pod]", `remove: ['metadata.annotations["seccomp.security.alpha.kubernetes.io/pod"]']`)), "seccompProfile")
	expect(t, check(t, spec("kinds: [Pod]", "remove: [spec.serviceAccount, spec.serviceAccountName]")), "")
	expect(t, check(t, spec("kinds: [Pod]", "remove: [spec.serviceAccount]}, {set: {spec: {serviceAccountName: a}}")), "")
}

func TestWildcardNames(t *testing.T) {
	expect(t, check(t, spec("kinds: [Pod]", "target: Containers, set: {env: [{name: '*', value: x}]}")), "is no glob")
	expect(t, check(t, spec("kinds: [Pod]", "target: Containers, set: {env: [{name: HOSTS, value: '*'}]}")), "")
}

func TestShippedRulesAreClean(t *testing.T) {
	samples, err := filepath.Glob("../../../../config/samples/*/rule.yaml")
	if err != nil || len(samples) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	catalog := kubeschema.NewCatalog()
	clean := func(paths, presets []string) {
		rules, err := load.Rules(paths, presets, catalog)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, Check(rules), "")
	}
	clean(nil, load.PresetNames())
	for _, sample := range samples {
		clean([]string{sample}, nil)
	}
}
