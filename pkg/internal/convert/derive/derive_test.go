package derive

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// edited returns a text with each of some parts replaced by the one after it.
func edited(text string, oldAndNew ...string) string {
	for i := 0; i < len(oldAndNew); i += 2 {
		if !strings.Contains(text, oldAndNew[i]) {
			panic("no " + oldAndNew[i] + " in " + text)
		}
		text = strings.Replace(text, oldAndNew[i], oldAndNew[i+1], 1)
	}
	return text
}

func derived(t *testing.T, before, after string, templates bool) (Result, error) {
	t.Helper()
	options := Options{Catalog: kubeschema.NewCatalog(), Templates: templates}
	return Rules(t.Context(), File{"before.yaml", []byte(before)}, File{"after.yaml", []byte(after)}, options)
}

// checkPart compares one part of each printed rule with a list in YAML.
func checkPart(t *testing.T, result Result, want string, keys ...string) {
	t.Helper()
	documents, err := yamlread.ReadStrict("rules.yaml", result.YAML)
	if err != nil {
		t.Fatal(err)
	}
	var parts []string
	for _, document := range documents {
		parts = append(parts, string(document.Value.Get(keys...).JSON()))
	}
	var got, wanted any
	if err := errors.Join(yaml.Unmarshal([]byte("["+strings.Join(parts, ",")+"]"), &got), yaml.Unmarshal([]byte(want), &wanted)); err != nil {
		t.Fatal(err)
	}
	if !cmp.Equal(wanted, got) {
		t.Errorf("want %s\ngot  %s", want, strings.Join(parts, "\n     "))
	}
}

type change struct {
	before string
	// edits are for edited.
	edits []string
	want  string
}

func edits(oldAndNew ...string) []string { return oldAndNew }

const (
	logs     = `{name: logs, image: "logs:1"`
	proxy    = `{name: proxy, image: "proxy:1"`
	onlyApp  = `target: Containers, containers: {names: [app]}, `
	nonRoot  = `securityContext: {runAsNonRoot: true}`
	ownEnv   = `env: [{name: A, value: a}, {name: B, value: b}]`
	lastLine = "  volumes:"
)

var stepsOfChanges = map[string]change{
	"a label is added":      {pod, edits("app: web", "app: web, team: shop"), `{default: {metadata: {labels: {team: shop}}}}`},
	"a label is changed":    {pod, edits("app: web", "app: shop"), `{set: {metadata: {labels: {app: shop}}}}`},
	"the last label goes":   {pod, edits(", labels: {app: web}", ""), `{remove: [metadata.labels.app]}`},
	"a key with dots goes":  {service, edits("{a.example/b: c}", "{}"), `{remove: ['metadata.annotations["a.example/b"]']}`},
	"a false becomes true":  {pod, edits("hostNetwork: false", "hostPID: true"), `{default: {spec: {hostPID: true}}}`},
	"a false is in the way": {edited(pod, "hostNetwork", "hostPID"), edits("hostPID: false", "hostPID: true"), `{set: {spec: {hostPID: true}}}`},
	"a field that the API server fills in": {
		pod, edits(lastLine, "  dnsPolicy: Default\n"+lastLine), `{set: {spec: {dnsPolicy: Default}}}`,
	},
	"a request that the API server copies": {
		pod, edits("{limits:", "{requests: {cpu: 100m, memory: 1Mi}, limits:"),
		`{` + onlyApp + `set: {resources: {requests: {cpu: 100m}}}}, {` + onlyApp + `default: {resources: {requests: {memory: 1Mi}}}}`,
	},
	"a strategy": {deployment, edits("replicas: 2", "replicas: 2\n  strategy: {type: Recreate}"), `{set: {spec: {strategy: {type: Recreate}}}}`},

	"every container": {
		pod, edits("runAsUser: 1", "runAsUser: 1, runAsNonRoot: true", logs, logs+", "+nonRoot, proxy, proxy+", "+nonRoot),
		`{target: Containers, default: {` + nonRoot + `}}`,
	},
	"every container of every type": {
		pod, edits("args:", "tty: true\n      args:", logs, logs+", tty: true", proxy, proxy+", tty: true", "name: setup", "name: setup, tty: true"),
		`{target: Containers, containers: {types: [App, Init, Sidecar]}, default: {tty: true}}`,
	},
	"some containers": {
		pod, edits(logs, logs+", tty: true", proxy, proxy+", tty: true, stdin: true"),
		`{target: Containers, containers: {names: [logs, proxy]}, default: {tty: true}}, {target: Containers, containers: {names: [proxy]}, default: {stdin: true}}`,
	},
	"a new container is spared": {
		deployment, edits(`"web:1"}`, `"web:1", tty: true}`+"\n        - {name: proxy, image: envoy}"),
		`{target: Pod, default: {spec: {containers: [{name: proxy, image: envoy}]}}}, {` + onlyApp + `default: {tty: true}}`,
	},
	"a probe stays in one piece": {
		pod, edits(logs, logs+", livenessProbe: {periodSeconds: 5, tcpSocket: {port: 1}}", proxy, proxy+", livenessProbe: {periodSeconds: 5, tcpSocket: {port: 2}}"),
		`{target: Containers, containers: {names: [logs]}, default: {livenessProbe: {periodSeconds: 5, tcpSocket: {port: 1}}}},
		 {target: Containers, containers: {names: [proxy]}, default: {livenessProbe: {periodSeconds: 5, tcpSocket: {port: 2}}}}`,
	},
	"a container goes": {pod, edits("    - "+logs+"}\n", ""), `{remove: ["spec.containers[name=logs]"]}`},

	"an item comes last":  {pod, edits("value: b}", "value: b}, {name: C, value: c}"), `{` + onlyApp + `default: {env: [{name: C, value: c}]}}`},
	"an item comes first": {pod, edits("env: [", "env: [{name: C, value: c}, "), `{` + onlyApp + `position: First, default: {env: [{name: C, value: c}]}}`},
	"a variable changes":  {pod, edits("value: a", "value: z"), `{` + onlyApp + `set: {env: [{name: A, value: z}]}}`},
	"a variable goes":     {pod, edits("{name: A, value: a}, ", ""), `{` + onlyApp + `remove: ["env[name=A]"]}`},
	"a source takes the place of a value": {
		pod, edits("value: a", "valueFrom: {fieldRef: {fieldPath: metadata.name}}"),
		`{` + onlyApp + `set: {env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}}`,
	},
	"an item gains a field":      {pod, edits("mountPath: /tmp", "mountPath: /tmp, readOnly: true"), `{` + onlyApp + `each: 'volumeMounts[mountPath="/tmp"]', default: {readOnly: true}}`},
	"an item's identity changes": {pod, edits("mountPath: /tmp", "mountPath: /var/tmp"), `{` + onlyApp + `each: 'volumeMounts[mountPath="/tmp"]', set: {mountPath: /var/tmp}}`},
	"a port has a namesake":      {pod, edits("{name: dns, containerPort: 53}, ", ""), `{` + onlyApp + `remove: ["ports[containerPort=53,protocol=TCP]"]}`},
	"no path tells an item from another": {
		pod, edits("{key: a, operator: Exists}, ", ""),
		`{remove: [spec.tolerations]}, {default: {spec: {tolerations: [{key: a, operator: Exists, effect: NoSchedule}]}}}`,
	},

	"an argument is appended": {
		pod, edits("[serve]", "[serve, --port, '80']"),
		`{` + onlyApp + `when: "!('--port' in self.?args.orValue([]))", set: {args: {$cel: "self.?args.orValue([]) + ['--port', '80']"}}}`,
	},
	"an argument is prepended": {
		pod, edits("[serve]", "[-v, serve]"), `{` + onlyApp + `when: "!('-v' in self.?args.orValue([]))", set: {args: {$cel: "['-v'] + self.?args.orValue([])"}}}`,
	},
	"an argument is repeated": {pod, edits("[serve]", "[serve, serve]"), `{` + onlyApp + `set: {args: [serve, serve]}}`},
	"a list of maps is replaced": {
		role, edits("[get]", "[list]"), `{remove: [rules]}, {default: {rules: [{apiGroups: [""], resources: [pods], verbs: [list]}]}}`,
	},
	"a map is appended": {
		widget, edits("z}}", "z}}, {id: 2, name: b}"),
		`{when: "!(dyn({'id': dyn(2), 'name': dyn('b')}) in object.?spec.?parts.orValue([]))",
		  set: {spec: {parts: {$cel: "object.?spec.?parts.orValue([]) + [dyn({'id': dyn(2), 'name': dyn('b')})]"}}}}`,
	},

	"text stays text": {
		storageClass, edits("provisioner:", `parameters: {path: "${.PVC.name}", a: "{{ b }}", c: "yes", d: "1.10", e: "x\n# y"}`+"\nprovisioner:"),
		`{default: {parameters: {path: "${.PVC.name}", a: "{{ b }}", c: "yes", d: "1.10", e: "x\n# y"}}}`,
	},
	"the key $cel stays a key": {
		widget, edits("mode: fast", "mode: fast, $cel: 1 + 1"), `{default: {spec: {options: {$cel: "dyn({'$cel': '1 + 1'})"}}}}`,
	},
	"a value changes its type": {widget, edits("size: 1", "size: {least: 1}"), `{remove: [spec.size]}, {default: {spec: {size: {least: 1}}}}`},
	"a Secret's other spelling": {
		secret, edits("data: {user: aHVudGVy}\nstringData: {password: hunter1}", "stringData: {user: hunter, password: hunter2}"),
		`{set: {stringData: {password: hunter2}}}`,
	},
}

func TestSteps(t *testing.T) {
	for name, c := range stepsOfChanges {
		t.Run(name, func(t *testing.T) {
			result, err := derived(t, c.before, edited(c.before, c.edits...), false)
			if err != nil {
				t.Fatal(err)
			}
			checkPart(t, result, "[["+c.want+"]]", "spec", "steps")
		})
	}
}

func TestRulesThatOverwriteInATemplate(t *testing.T) {
	for name, test := range map[string]struct {
		change
		kinds string
	}{
		"an image": {change{deployment, edits("web:1", "web:2"), `[[{target: Containers, set: {image: "web:2"}}]]`}, `[[Pod]]`},
		"the workload's own edits stay with it": {
			change{
				deployment, edits("web:1", "web:2", "replicas: 2", "replicas: 3", "tier: a", "tier: b", "      containers:", "      serviceAccountName: web\n      containers:"),
				`[[{set: {spec: {replicas: 3}}}, {target: Pod, set: {metadata: {labels: {tier: b}}}}],
				  [{target: Containers, set: {image: "web:2"}}, {set: {spec: {serviceAccountName: web}}}]]`,
			},
			`[[Deployment], [Pod]]`,
		},
		"Knative's own annotations stay with it": {
			change{
				knative, edits("hello:1", "hello:2", "    spec:", "    metadata: {annotations: {autoscaling.knative.dev/min-scale: '1', a: b}}\n    spec:"),
				`[[{default: {spec: {template: {metadata: {annotations: {autoscaling.knative.dev/min-scale: "1"}}}}}}],
				  [{target: Containers, set: {image: "hello:2"}}, {default: {metadata: {annotations: {a: b}}}}]]`,
			},
			`[[serving.knative.dev/Service], [Pod]]`,
		},
		"a CronJob":     {change{cronJob, edits("backup:1", "backup:2"), `[[{target: Containers, set: {image: "backup:2"}}]]`}, `[[Pod]]`},
		"a custom kind": {change{knative, edits("hello:1", "hello:2"), `[[{target: Containers, set: {image: "hello:2"}}]]`}, `[[Pod]]`},
	} {
		t.Run(name, func(t *testing.T) {
			after := edited(test.before, test.edits...)
			result, err := derived(t, test.before, after, false)
			if err != nil {
				t.Fatal(err)
			}
			checkPart(t, result, test.want, "spec", "steps")
			checkPart(t, result, test.kinds, "spec", "match", "kinds")

			result, err = derived(t, test.before, after, true)
			if err != nil || strings.Count(string(result.YAML), "kinds:") != 1 || strings.Contains(string(result.YAML), "[Pod]") {
				t.Errorf("with Templates, got %v and\n%s", err, result.YAML)
			}
		})
	}
}

func TestWhatAClusterAddsIsPassedOver(t *testing.T) {
	const served = "name: web, uid: a, namespace: default"
	servedPod := edited(pod,
		"name: web", served, "hostNetwork: false", "nodeName: one\n  priority: 0\n  serviceAccount: default\n  serviceAccountName: default",
		"{limits:", "{requests: {cpu: 500m}, limits:", "containerPort: 80", "containerPort: 80, protocol: TCP",
		"mountPath: /tmp}", "mountPath: /tmp}, {name: kube-api-access-x2x2x, mountPath: /var/run/secrets/kubernetes.io/serviceaccount}",
		"emptyDir: {}}", "emptyDir: {}}, {name: kube-api-access-x2x2x, projected: {}}",
		"NoSchedule}", "NoSchedule}, {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 300}",
	)
	servedService := edited(service, "name: web", served, "port: 80", "port: 80, targetPort: 80, protocol: TCP", "spec:", "spec:\n  type: ClusterIP\n  clusterIP: 10.0.0.1")
	for manifest, served := range map[string]string{deployment: servedDeployment, pod: servedPod, service: servedService} {
		for _, files := range [][2]string{{manifest, served}, {served, manifest}, {manifest, manifest}} {
			if result, err := derived(t, files[0], files[1], false); err != nil || result.YAML != nil {
				t.Errorf("got %v and\n%s", err, result.YAML)
			}
		}
	}

	withTTY := func(text string) string { return edited(text, "name: app", "name: app, tty: true") }
	for _, files := range [][2]string{{deployment, servedDeployment}, {servedDeployment, deployment}, {servedDeployment, servedDeployment}} {
		result, err := derived(t, files[0], withTTY(files[1]), false)
		if err != nil {
			t.Fatal(err)
		}
		checkPart(t, result, `[[{target: Containers, default: {tty: true}}]]`, "spec", "steps")
	}

	result, err := derived(t, service, edited(servedService, "targetPort: 80", "targetPort: 8080"), false)
	if err != nil {
		t.Fatal(err)
	}
	checkPart(t, result, `[[{each: "spec.ports[port=80]", set: {targetPort: 8080}}]]`, "spec", "steps")
	if want := []string{"note: Service default/web: passed over as the cluster's own choice: spec.clusterIP"}; !cmp.Equal(result.Notes, want) {
		t.Errorf("got the notes %q", result.Notes)
	}
}

func TestSeveralObjects(t *testing.T) {
	other := edited(service, "name: web", "name: shop")
	elsewhere := edited(service, "name: web", "name: web, namespace: test")
	labelled := func(text string) string { return edited(text, "metadata: {", "metadata: {labels: {a: b}, ") }
	join := func(texts ...string) string { return strings.Join(texts, "---\n") }
	for name, test := range map[string]struct{ before, after, matches string }{
		"in another order":     {join(role, service), join(labelled(service), role), `[{kinds: [Service]}]`},
		"all of a kind":        {join(service, other), join(labelled(service), labelled(other)), `[{kinds: [Service]}]`},
		"one of a kind":        {join(service, other), join(service, labelled(other)), `[{kinds: [Service], names: [shop]}]`},
		"one of two namesakes": {join(service, elsewhere), join(service, labelled(elsewhere)), `[{kinds: [Service], names: [web], namespaces: [test]}]`},
		"the Pods of one workload": {
			join(deployment, strings.ReplaceAll(deployment, "web", "shop")), join(edited(deployment, "web:1", "web:2"), strings.ReplaceAll(deployment, "web", "shop")),
			`[{kinds: [Pod], operations: [CREATE], objectSelector: {matchLabels: {app: web, tier: a}}}]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := derived(t, test.before, test.after, false)
			if err != nil {
				t.Fatal(err)
			}
			checkPart(t, result, test.matches, "spec", "match")
		})
	}
}

var refusals = map[string]change{
	"another name":      {pod, edits("name: web", "name: shop"), `after.yaml:3: Pod shop: metadata.name: it was "web" and is "shop"`},
	"another kind":      {deployment, edits("Deployment", "ReplicaSet"), `after.yaml:2: ReplicaSet web: kind: it was "Deployment"`},
	"another version":   {widget, edits("/v1", "/v2"), `apiVersion: it was "example.com/v1"`},
	"another namespace": {servedDeployment, edits("namespace: default", "namespace: shop"), `metadata.namespace: it was "default"`},
	"a new object":      {pod, edits("apiVersion", role+"---\napiVersion"), `after.yaml:1: Role reader: it is not in before.yaml, and a rule cannot create an object`},
	"an object goes":    {role + "---\n" + pod, edits(role, ""), `before.yaml:1: Role reader: it is not in after.yaml`},
	"a DaemonSet's nodes": {
		edited(deployment, "Deployment", "DaemonSet", "  replicas: 2\n", "", "      containers:", "      nodeSelector: {pool: a}\n      containers:"),
		edits("pool: a", "pool: b"), `spec.template.spec.nodeSelector: these edits overwrite in a pod template, and cannot be made on Pods instead`,
	},
	"another order": {
		pod, edits(ownEnv, "env: [{name: B, value: b}, {name: A, value: a}]"), `after.yaml:12: Pod web: spec.containers[name=app].env: its items have changed places`,
	},
	"an item in the middle": {pod, edits("value: a}", "value: a}, {name: C}"), `env[name=C]: a rule can add an item only at the start or the end`},
	"an unknown field":      {pod, edits("args:", "tyy: true\n      args:"), `after.yaml:11: Pod web: spec.containers[name=app].tyy: unknown field "tyy"; did you mean "tty"?`},
	"a number for a string": {pod, edits("value: a", "value: 1"), `env[name=A].value: want a string, got 1; quote it`},
	"two sources":           {pod, edits("emptyDir: {}", "emptyDir: {}, configMap: {name: a}"), `volumes[name=tmp].configMap: this and emptyDir exclude each other`},
	"an item twice":         {pod, edits("value: b}", "value: b}, {name: A}"), `env[name=A]: the list has this item twice`},
	"a null item":           {pod, edits("[serve]", "[serve, null]"), `a rule cannot write null`},
	"an invalid object":     {pod, edits("[{name: tmp, emptyDir: {}}]", "[]"), `volumeMounts[mountPath="/tmp"].name: the pod has no volume of this name`},
	"a held edit":           {service, edits("a.example/b: c", "a.example/b: c, kubegraft.io/skip: a"), `a guard holds this edit back`},
	"an object that opts out": {
		edited(pod, "app: web", `app: web, kubegraft.io/ignore: "true"`), edits("web:1", "web:2"), `no rule would run on it: the object has the label kubegraft.io/ignore`,
	},
	"a Secret's bad value": {secret, edits("aHVudGVy", "hunter!"), `after.yaml:4: Secret login: data.user: want a string, which under data must be base64`},
	"a Secret's bad type":  {secret, edits("hunter1", "[hunter1]"), `stringData.password: want a string`},
	"an invalid Secret":    {secret, edits("{password:", "{.dockerconfigjson: hunter3, password:", "stringData:", "type: kubernetes.io/dockerconfigjson\nstringData:"), `no rule makes an object that is not valid`},
	"too many items": {
		edited(pod, "env: [", "env: ["+manyVariables()), edits(manyVariables(), ""), `more than 200 list items have changed or gone`,
	},
}

func manyVariables() string {
	var text strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&text, "{name: V%d}, ", i)
	}
	return text.String()
}

func TestRefusals(t *testing.T) {
	for name, c := range refusals {
		t.Run(name, func(t *testing.T) {
			result, err := derived(t, c.before, edited(c.before, c.edits...), false)
			refusal, isRefused := errors.AsType[*Refusal](err)
			if !isRefused || result.YAML != nil || !strings.Contains(refusal.Error(), c.want) || strings.Contains(refusal.Error(), "hunter") {
				t.Errorf("got %v and\n%s\nwant a refusal with %s", err, result.YAML, c.want)
			}
		})
	}
}

func TestFilesThatCannotBeCompared(t *testing.T) {
	for after, want := range map[string]string{
		"# nothing\n":         "after.yaml has no object",
		"a: b\n":              "after.yaml:1: this is not a Kubernetes object",
		"a: [\n":              "after.yaml:",
		role + "---\n" + role: "after.yaml:6: Role reader is also at line 1",
	} {
		_, err := derived(t, role, after, false)
		if _, isRefused := errors.AsType[*Refusal](err); isRefused || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
