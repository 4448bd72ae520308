package export_test

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func TestCorners(t *testing.T) {
	namespace := cluster.Namespace(t, map[string]string{"team": "blue"})
	const huge = "9223372036854775807"
	of := func(kind podKind, spec string) *object { return kind.object(t, namespace, "", spec) }
	other := func(apiVersion, kind, body string) *object {
		return placed(t, testenv.Object(t, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: corner}, %s}", apiVersion, kind, body)), namespace)
	}
	aWidget := func(spec string) *object { return other("example.com/v1", "Widget", "spec: {"+spec+"}") }
	owned := of(deployment, app)
	owned.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: "v1", Kind: "Owner", Name: "a", UID: "1", Controller: new(true)}})
	optedOut := of(deployment, app)
	testenv.Must(t, unstructured.SetNestedField(optedOut.Object, "true", "spec", "template", "metadata", "labels", optOutLabel))
	const onPod, onDeployment, onWidget = "match: {kinds: [Pod]}, ", "match: {kinds: [Deployment]}, ", "match: {kinds: [example.com/Widget]}, "

	const (
		sidecar = onPod + "steps: [{target: Pod, default: {spec: {containers: [{name: side, image: old}]}}}]"
		setsA   = onDeployment + "steps: [{target: Containers, set: {tty: true, env: [{name: A, value: old}]}}]"
	)

	var scenarios []scenario
	for _, c := range []struct {
		name  string
		specs []string
		// The first object is created, and then replaced with each.
		objects []*object
		// older, if set, is the one rule that there was when an object was stored.
		older string
		fails bool
	}{
		{name: "text stays text", specs: []string{onWidget + `steps: [{set: {spec: {"\"] + [1/0] + [\"": "'\"\\ \n\t\u2028 ${a} %s // é 😀", "a/b~c": "\0\x7f", in: 1.5, "null": true}}}]`},
			objects: []*object{aWidget("")}},
		{name: "globs are not patterns", specs: []string{`match: {kinds: [Pod], namespaces: ["test-*"]}, steps: [{target: Containers, containers: {images: ["a.b/*:(1"]}, set: {tty: true}}]`},
			objects: []*object{of(pod, `containers: [{name: a, image: "a.b/c:(1"}, {name: b, image: "axb/c:(1"}]`)}},
		{name: "variables that hide ours", specs: []string{onPod + `steps: [{set: {metadata: {labels: {a: b}}}}, {target: Containers, set: {workingDir: {$cel: "[pod.spec.containers[0].name, self.image, object.metadata.labels.a].map(self, [self].map(object, object + '.')[0]).map(variables, variables).join() + string(-(1 - 2) * (3 - (4 - 5)))"}}}]`},
			objects: []*object{of(pod, app)}},
		{name: "huge integers", specs: []string{onWidget + `steps: [{each: spec.items, when: "self.name == 'b'", set: {seen: true}}, {set: {spec: {limits: {a: 1}}}}, {remove: ["spec.other[name=a]"]}]`},
			objects: []*object{aWidget(strings.ReplaceAll("size: N, limits: {b: N}, items: [{name: a, size: N}, {name: b, size: N}], other: [{name: a}, {name: b, size: N}]", "N", huge))}},
		{name: "huge integer in a list that grows", specs: []string{onDeployment + `steps: [{target: Pod, position: First, set: {spec: {containers: [{name: new, image: new}, {name: app, tty: true}]}}}]`},
			objects: []*object{of(deployment, "containers: [{name: app, image: app, livenessProbe: {exec: {command: [a]}, terminationGracePeriodSeconds: "+huge+"}}]")}},
		{name: "null is absent", specs: []string{onWidget + `steps: [{when: "!has(self.spec.a) && !('a' in self.spec) && self.spec.?b.orValue({}).size() == 0", default: {spec: {a: 1, b: {c: 2}}}}, {each: spec.list, set: {a: 1}}]`},
			objects: []*object{aWidget("a: null, b: null, list: null, kept: null")}},
		{name: "owned or opted-out template", specs: []string{onDeployment + `steps: [{set: {metadata: {labels: {a: b}}}}, {target: Containers, set: {tty: true}}]`}, objects: []*object{owned, optedOut}},
		{name: "respelled quantity", specs: []string{onDeployment + `steps: [{set: {metadata: {labels: {a: b}}}}, {target: Containers, set: {tty: true}}]`},
			objects: []*object{of(deployment, "containers: [{name: app, image: app, resources: {limits: {memory: 1Gi}}}]"), of(deployment, "containers: [{name: app, image: app, resources: {limits: {memory: 1073741824}}}]")}},
		{name: "a chain against the order", specs: []string{
			`match: {kinds: [Pod], objectSelector: {matchLabels: {b: x}}}, steps: [{set: {metadata: {labels: {c: x}}}}]`,
			`match: {kinds: [Pod], objectSelector: {matchLabels: {a: x}}}, steps: [{set: {metadata: {labels: {b: x}}}}]`,
			`match: {kinds: [Pod], namespaceSelector: {matchLabels: {team: blue}}}, steps: [{set: {metadata: {labels: {a: x}}}}]`,
		}, objects: []*object{of(pod, app)}},
		{name: "a later sidecar meets an earlier default", specs: []string{
			onDeployment + `steps: [{target: Containers, default: {imagePullPolicy: Never}}]`,
			onDeployment + `steps: [{target: Pod, default: {spec: {containers: [{name: side, image: side}]}}}]`,
		}, objects: []*object{of(deployment, app)}},
		{name: "computed items", specs: []string{onPod + `steps: [
  {target: Containers, set: {env: {$cel: "['A', 'B'].map(n, {'name': n, 'value': self.name})"}}},
  {default: {spec: {imagePullSecrets: [{$cel: "{'name': pod.spec.containers[0].name}"}, {name: app}]}}}]`},
			objects: []*object{of(pod, "containers: [{name: app, image: app, env: [{name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}]")}},
		{name: "renamed items", specs: []string{onDeployment + `steps: [{target: Containers, each: "env[name=OLD]", set: {name: NEW}}]`},
			objects: []*object{of(deployment, "containers: [{name: app, image: app, env: [{name: A}, {name: OLD, value: a}, {name: B}]}]")}},
		{name: "a Pod's mutable fields", specs: []string{onPod + `steps: [{set: {spec: {activeDeadlineSeconds: 50}, metadata: {annotations: {$cel: "{'a': 'b', 'container.apparmor.security.beta.kubernetes.io/app': 'runtime/default'}"}}}}]`},
			objects: []*object{of(pod, "activeDeadlineSeconds: 60, "+app), of(pod, "activeDeadlineSeconds: 40, "+app)}},
		{name: "frozen while immutable", specs: []string{`match: {kinds: [ConfigMap]}, steps: [{set: {data: {a: b}, metadata: {labels: {a: b}}}}]`},
			objects: []*object{other("v1", "ConfigMap", "immutable: true, data: {c: d}")}},
		{name: "set once", specs: []string{`match: {kinds: [PersistentVolumeClaim]}, steps: [{set: {spec: {storageClassName: fast, accessModes: [ReadWriteMany]}}}]`},
			objects: []*object{other("v1", "PersistentVolumeClaim", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}")}},
		{name: "a Namespace is its own", specs: []string{`match: {kinds: [Namespace], namespaces: ["corner*"]}, steps: [{set: {metadata: {labels: {a: b}}}}, {set: {metadata: {annotations: {a: {$cel: namespaceObject.metadata.labels.a}}}}}]`},
			objects: []*object{other("v1", "Namespace", "")}},
		{name: "one version of two", specs: []string{`match: {kinds: [HorizontalPodAutoscaler]}, steps: [{default: {spec: {behavior: {scaleDown: {stabilizationWindowSeconds: 600}}}}}]`},
			objects: []*object{other("autoscaling/v2", "HorizontalPodAutoscaler", "spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}")}},
		{name: "a template elsewhere", specs: []string{onWidget + `podTemplatePath: spec.worker, steps: [{target: Containers, default: {tty: false}}]`, onWidget + `steps: [{target: Pod, set: {spec: {hostname: a}}}]`},
			objects: []*object{aWidget("worker: {spec: {" + app + "}}, template: [text]")}},
		{name: "a chain within one rule", specs: []string{onPod + `steps: [
  {when: has(self.spec.subdomain), set: {spec: {priority: 0, hostIPC: true}}}, {when: has(self.spec.hostname), set: {spec: {subdomain: a}}}, {set: {spec: {hostname: a}}}]`},
			objects: []*object{of(pod, app)}},
		{name: "null items", specs: []string{onWidget + `steps: [{each: spec.a, set: {seen: true}}, {remove: ["spec.b[*]", "spec.c[name=x]"]}]`},
			objects: []*object{aWidget("a: [null, {name: x}], b: [1, null], c: [{name: x}, null, {name: z}]")}},
		{name: "null entries", specs: []string{onWidget + `steps: [{set: {status: {
  size: {$cel: "size(self.spec.a) + self.spec.a.size() + 0"}, all: {$cel: "self.spec.a.all(k, k == 'b')"},
  chain: {$cel: "self.?spec.a.c.hasValue() || has(self.?spec.a.c)"}, text: {$cel: "string(b'é\\x21') + string(self.spec.text.size())"}}}}]`},
			objects: []*object{aWidget("a: {b: 1, c: null}, text: abc")}},
		{name: "a time that is not set", specs: []string{onPod + `steps: [{each: status.conditions, when: has(self.lastProbeTime), set: {reason: a}},
  {when: "self.?status.conditions.orValue([]).exists(c, !has(c.lastProbeTime))", set: {spec: {hostname: a}}}]`},
			objects: []*object{other("v1", "Pod", "spec: {"+app+"}, status: {conditions: [{type: Ready, status: 'True'}]}")}},
		{name: "lists made from lists", specs: []string{onWidget + `steps: [{set: {status: {
  a: {$cel: "self.spec.a.map(item, string(item.name)).join()"}, b: {$cel: "([] + self.spec.b).map(text, string(text) + '.').join()"}}}}]`},
			objects: []*object{aWidget("a: [{name: z}, {name: a}], b: [z, a]")}},
		{name: "respelled quantity in a frozen list", specs: []string{`match: {kinds: [StatefulSet]}, steps: [{set: {spec: {volumeClaimTemplates: [
  {metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}]}}}]`},
			objects: []*object{of(statefulSet, app)}},
		{name: "an item removed and added again", specs: []string{onDeployment + `steps: [
  {target: Pod, each: spec.volumes, when: has(self.hostPath), remove: [.]}, {target: Pod, default: {spec: {volumes: [{name: a, configMap: {name: a}}]}}}]`},
			objects: []*object{of(deployment, "volumes: [{name: a, hostPath: {path: /a}}, {name: b, projected: {sources: [{downwardAPI: {items: [{path: a, fieldRef: {fieldPath: metadata.name}}]}}]}}], "+app)}},
		{name: "a Job's template", specs: []string{`match: {kinds: [Job]}, steps: [{target: Containers, set: {resources: {limits: {memory: 1024Mi}}}}, {set: {spec: {backoffLimit: 1}}}]`},
			objects: []*object{of(job, "containers: [{name: app, image: app, resources: {limits: {memory: 1073741824}}}]"), of(job, app)}},
		{name: "keys in comments and names", specs: []string{onWidget + `steps: [{target: Pod, set: {spec: {"a\n+ [1/0] //\r\u2028": {"*": {"%s": 1}}}}}]`}, objects: []*object{of(widget, app)}},
		{name: "a newer rule over a stored edit", specs: []string{setsA, strings.ReplaceAll(setsA, "old", "new")}, older: setsA, objects: []*object{of(deployment, app)}},
		{name: "a newer rule over a stored sidecar", specs: []string{onPod + `steps: [{target: Containers, containers: {names: [side]}, set: {image: new, tty: true}}]`, sidecar},
			older: sidecar, objects: []*object{of(pod, app)}},
		{name: "a newer rule removes an edited item", specs: []string{
			onDeployment + `steps: [{target: Containers, remove: [tty]}]`, onDeployment + `steps: [{target: Containers, containers: {names: [b]}, remove: [.]}]`,
		}, older: onDeployment + `steps: [{target: Containers, remove: [tty]}]`, objects: []*object{of(deployment, "containers: [{name: a, image: a}, {name: b, image: b, tty: true}]")}},
		{name: "a renamed toleration", specs: []string{onPod + `steps: [{each: spec.tolerations, default: {effect: NoExecute}}]`},
			objects: []*object{of(pod, "tolerations: [{key: a, operator: Exists}], "+app)}},
		{name: "items stored in another order", specs: []string{onPod + `steps: [{target: Containers, default: {env: [{name: A}, {name: B}]}}]`},
			older: onPod + `steps: [{target: Containers, default: {env: [{name: B}, {name: A}]}}]`, objects: []*object{of(pod, app)}},
		{name: "edits that cancel", specs: []string{onPod + `steps: [{set: {spec: {hostname: a, dnsConfig: {options: [{name: a}]}}}}, {target: Containers, set: {securityContext: {runAsUser: 1}}}]`,
			onPod + `steps: [{remove: ["spec.dnsConfig.options[name=a]", "spec.containers[*].securityContext.runAsUser"]}]`},
			objects: []*object{of(pod, "containers: [{name: a, image: a}, {name: b, image: b, securityContext: {}}]")}},
		{name: "an alias", specs: []string{onDeployment + `steps: [{target: Pod, set: {spec: {serviceAccountName: a, hostname: a}}}]`},
			older: onDeployment + `steps: [{target: Pod, set: {spec: {serviceAccountName: a}}}]`, objects: []*object{of(deployment, app)}},
		{name: "empty but meant", specs: []string{onPod + `steps: [{set: {spec: {
  volumes: [{name: {$cel: "'a'"}, emptyDir: {medium: ""}}], tolerations: [{key: {$cel: "self.metadata.?labels.?absent"}, operator: Exists}]}}},
  {target: Containers, set: {env: [{name: {$cel: "'A'"}, valueFrom: {fieldRef: {fieldPath: metadata.name}}, value: ""}]}}]`},
			objects: []*object{of(pod, "volumes: [{name: a, hostPath: {path: /a}}], "+app)}},
		{name: "a kind with a CRD", specs: []string{`match: {kinds: [example.com/Gadget], namespaces: [other]}, steps: [
  {position: First, set: {spec: {tags: {$cel: "['b', 'c']"}, weights: {$cel: "{'a': 0.5}"}, ports: [{port: 80, target: http}, {$cel: "{'port': 81}"}]}}},
  {each: "spec.ports[protocol=TCP]", default: {note: {$cel: self.port}}}, {remove: ["spec.ports[port=82]"]}]`},
			objects: []*object{other("example.com/v1", "Gadget", "spec: {tags: [a, b], ports: [{port: 80, note: null}, {port: 80, protocol: UDP, note: null}, {port: 82}]}")}},

		{name: "invalid key", fails: true, specs: []string{onPod + `steps: [{set: {metadata: {labels: {$cel: "{'a b': 'c'}"}}}}]`}, objects: []*object{of(pod, app)}},
		{name: "a field that the type forbids", fails: true, specs: []string{onPod + `steps: [{set: {spec: {securityContext: {seccompProfile: {localhostProfile: a}}}}}]`},
			objects: []*object{of(pod, "securityContext: {seccompProfile: {type: RuntimeDefault}}, "+app)}},
		{name: "never settles", fails: true, specs: []string{onPod + `steps: [{target: Containers, set: {image: {$cel: "self.image + 'x'"}}}]`}, objects: []*object{of(pod, app)}},
		{name: "parts selector and labels", fails: true, specs: []string{onDeployment + `steps: [{target: Pod, set: {metadata: {labels: {app: other}}}}]`}, objects: []*object{of(deployment, app)}},
		{name: "too many items", fails: true, specs: []string{`match: {kinds: [Pod], operations: [CREATE]}, steps: [{set: {spec: {dnsConfig: {nameservers: [192.0.2.4]}}}}]`},
			objects: []*object{of(pod, "dnsConfig: {nameservers: [192.0.2.1, 192.0.2.2, 192.0.2.3]}, "+app)}},
		{name: "invalid label", fails: true, specs: []string{onPod + `steps: [{set: {metadata: {labels: {a: {$cel: "pod.spec.containers[0].name + '!'"}}}}}]`}, objects: []*object{of(pod, app)}},
		{name: "invalid quantity", fails: true, specs: []string{onPod + `steps: [{target: Containers, set: {resources: {limits: {cpu: {$cel: self.name}}}}}]`}, objects: []*object{of(pod, app)}},
		{name: "another shape", fails: true, specs: []string{onWidget + `steps: [{set: {spec: {a: {b: 1}}}}]`}, objects: []*object{aWidget("a: [1]")}},
	} {
		scenarios = append(scenarios, scenario{c.name, mutations(c.specs...), func(t *testing.T, p *pair) {
			creators := p.creators()
			if c.older != "" {
				creators = append(creators, uniqueName(webhookLane))
				p.load(t, creators[2], mutations(c.older))
			}
			p.compareLife(t, creators, c.objects[0], c.objects[1:]...)
			if !c.fails {
				p.wantChanges(t)
			} else if p.failed == 0 {
				t.Errorf("comparisons: %+v; want some failed", p.tally)
			}
		}})
	}
	run(t, scenarios)
}

// Going over a cost limit fails the policy, which a comparison shows.
func TestFiftyContainers(t *testing.T) {
	var env, containers []string
	for i := range 20 {
		env = append(env, fmt.Sprintf("{name: SETTING_%d, value: old}", i))
	}
	for i := range 50 {
		containers = append(containers, fmt.Sprintf("{name: app-%d, image: app, env: [%s]}", i, strings.Join(env, ", ")))
	}
	var rules string
	for _, name := range []string{"add-capabilities", "container-user", "default-requests", "inject-sidecar", "log4j-no-lookups", "proxy-env", "restricted-profile"} {
		rules += "---\n" + readFile(t, testenv.Path("config/samples/"+name+"/rule.yaml"))
	}
	rules = strings.ReplaceAll(rules, "onError: Deny", "onError: Warn") // One policy has one failurePolicy.
	spec, namespace := "containers: ["+strings.Join(containers, ", ")+"]", cluster.Namespace(t, nil)
	run(t, []scenario{{"seven samples", workloads.ReplaceAllString(rules, "kinds: [Deployment, Pod]"), func(t *testing.T, p *pair) {
		const optIn = "annotations: {example.com/agent: 'true'}"
		manifest := deployment.object(t, namespace, optIn, spec)
		p.compareLife(t, []string{p.webhook}, manifest, replaced(t, manifest, `"old"`, `"new"`))
		p.compareLife(t, []string{unmutated}, pod.object(t, namespace, optIn, spec))
		p.wantChanges(t)
	}}})
}
