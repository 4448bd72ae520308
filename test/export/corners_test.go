package export_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// corner is some rules, and objects that they must change or fail on.
type corner struct {
	name    string
	specs   []string
	objects []string
	outcome outcome
}

// outcome is what must happen to at least one of a corner's objects.
type outcome uint8

const (
	changes outcome = iota
	standsBack
	fails
)

const (
	onPods    = "match: {kinds: [Pod]}, "
	onWidgets = "match: {kinds: [example.com/Widget]}, "
	huge      = "9223372036854775807"
)

func manifest(apiVersion, kind, metadata, body string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: corner, %s}, %s}", apiVersion, kind, metadata, body)
}

func aPod(metadata, spec string) string { return manifest("v1", "Pod", metadata, "spec: {"+spec+"}") }

func aWidget(spec string) string { return manifest("example.com/v1", "Widget", "", "spec: {"+spec+"}") }

func withContainer(fields string) string {
	return aPod("", "containers: [{name: app, image: app, "+fields+"}]")
}

func runCorners(t *testing.T, corners []corner) {
	createClasses(t)
	namespace := newNamespace(t, map[string]string{"team": "blue"})
	var scenarios []scenario
	for _, c := range corners {
		scenarios = append(scenarios, scenario{c.name, mutations(c.specs...), func(t *testing.T, p *pair) {
			for _, text := range c.objects {
				o := placed(t, testenv.Object(t, text), namespace)
				through(t, unmutated, o)
				p.compareLife(t, p.creators(), o)
			}
			if counts := []int{changes: p.changed, standsBack: p.stoodBack, fails: p.failed}; counts[c.outcome] == 0 {
				t.Errorf("comparisons: %+v; none had the outcome that the case is about", p.tally)
			}
		}})
	}
	run(t, scenarios)
}

func TestTextAndTypes(t *testing.T) {
	runCorners(t, []corner{{
		name:    "text stays text",
		specs:   []string{onWidgets + `steps: [{set: {spec: {"\"] + [1/0] + [\"": "'\"\\ \n\t\u2028 ${a} $1 %s // é 😀, JSONPatch{", "a/b~c": "\0\x7f", in: 1.5, "null": true}}}]`},
		objects: []string{aWidget("")},
	}, {
		name:    "globs are not patterns",
		specs:   []string{`match: {kinds: [Pod], namespaces: ["test-*"]}, steps: [{target: Containers, containers: {images: ["a.b/*:(1"]}, set: {tty: true}}]`},
		objects: []string{aPod("", `containers: [{name: a, image: "a.b/c:(1"}, {name: b, image: "axb/c:(1"}]`)},
	}, {
		name: "names that a policy uses too",
		specs: []string{onPods + `steps: [{target: Containers, set: {workingDir: {$cel:
  "[pod.spec.containers[0].name, self.image, 'a'].map(path, [path].map(item, item + '.')[0]).join() + string(-(1 - 2) * (3 - (4 - 5)))"}}}]`},
		objects: []string{aPod("", app)},
	}, {
		name:    "a huge integer in a list that changes",
		specs:   []string{onPods + `steps: [{remove: ["spec.tolerations[key=a]", "spec.tolerations[key=c]"]}]`},
		objects: []string{aPod("", "tolerations: [{key: a}, {key: b, effect: NoExecute, tolerationSeconds: "+huge+"}, {key: c}], "+app)},
	}, {
		name:    "a condition that is a field",
		specs:   []string{`match: {kinds: [Pod], when: "pod.spec.?hostIPC.orValue(false)"}, steps: [{target: Containers, set: {tty: true}}]`},
		objects: []string{aPod("", "hostIPC: true, "+app), aPod("", app)},
	}, {
		name:    "null is absent",
		specs:   []string{onWidgets + `steps: [{when: "!has(self.spec.a) && self.spec.?b.orValue({}).size() == 0", default: {spec: {a: 1, b: {c: 2}}}}]`},
		objects: []string{aWidget("a: null, b: null, kept: null")},
	}, {
		name:    "a path through another shape",
		specs:   []string{onWidgets + `onError: Deny, steps: [{remove: [spec.a.b.c]}]`},
		objects: []string{aWidget("a: [1]"), aWidget("a: {b: text}"), aWidget("a: {b: {c: 1, d: 2}}")},
	}, {
		name: "typed variables and numbers in a custom kind",
		specs: []string{onWidgets + `onError: Deny, steps: [{set: {spec: {large: true}},
  when: "has(namespaceObject.metadata.labels.team) && has(request.name) && quantity(self.spec.size).isGreaterThan(quantity('1'))"}]`},
		objects: []string{aWidget("size: 5"), aWidget("size: 500m")},
	}, {
		name:    "another shape",
		specs:   []string{onWidgets + `steps: [{set: {spec: {a: {b: 1}, c: 1, d: [1]}}}]`},
		objects: []string{aWidget("a: [1]"), aWidget("a: text"), aWidget("c: {b: 1}"), aWidget("d: text"), aWidget("c: text, d: [2]")},
		outcome: fails,
	}, {
		name: "a kind with a CRD",
		specs: []string{`match: {kinds: [example.com/Gadget], namespaces: [other]}, onError: Deny, steps: [
  {position: First, set: {spec: {tags: {$cel: "['b', 'c', 'c']"}, weights: {a: 0.5}, ports: [{port: 80, target: http}, {port: 81}]}}},
  {each: "spec.ports[protocol=TCP]", default: {note: {$cel: self.port}}}]`,
			`match: {kinds: [example.com/Gadget]}, onError: Deny, steps: [{remove: [spec.weights.b]}]`},
		objects: []string{manifest("example.com/v1", "Gadget", "", "spec: {weights: {b: 1}, tags: [a, b], ports: [{port: 80, note: null}, {port: 80, protocol: UDP}, {port: 82}]}")},
	}, {
		name:    "one version of two",
		specs:   []string{`match: {kinds: [HorizontalPodAutoscaler]}, steps: [{when: "!has(self.spec.behavior)", set: {metadata: {labels: {a: b}}}}]`},
		objects: []string{manifest("autoscaling/v2", "HorizontalPodAutoscaler", "", "spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}")},
	}, {
		name: "a Namespace is its own",
		specs: []string{`match: {kinds: [Namespace], namespaces: ["corner*"], namespaceSelector: {matchLabels: {a: b}}},
  steps: [{set: {metadata: {annotations: {a: {$cel: namespaceObject.metadata.labels.a}}}}}]`},
		objects: []string{manifest("v1", "Namespace", "labels: {a: b}", ""), manifest("v1", "Namespace", "", "")},
	}, {
		name:    "a computed label that is not valid",
		specs:   []string{onPods + `steps: [{default: {metadata: {labels: {a: {$cel: "pod.spec.containers[0].name + '!'"}, b: c}}}}]`},
		objects: []string{aPod("", app)},
		outcome: fails,
	}, {
		name:    "a computed number that is too large",
		specs:   []string{`match: {kinds: [Pod]}, steps: [{set: {spec: {securityContext: {runAsGroup: {$cel: "size(pod.spec.containers) * 4294967296"}}}}}]`},
		objects: []string{aPod("", app)},
		outcome: fails,
	}})
}

func TestOrder(t *testing.T) {
	runCorners(t, []corner{{
		name: "a later sidecar gets the earlier edits",
		specs: []string{
			onPods + `steps: [{target: Containers, default: {env: [{name: A, value: {$cel: self.name}}]}}]`,
			onPods + `steps: [{set: {metadata: {labels: {a: b}}}}]`,
			onPods + `steps: [{default: {spec: {containers: [{name: side, image: side}]}}}]`,
		},
		objects: []string{aPod("", app)},
	}, {
		name: "a chain of matches",
		specs: []string{
			`match: {kinds: [Pod], namespaceSelector: {matchLabels: {team: blue}}}, steps: [{default: {metadata: {labels: {a: x}}}}]`,
			`match: {kinds: [Pod], objectSelector: {matchLabels: {a: x}}}, steps: [{default: {metadata: {labels: {b: x}}}}]`,
			`match: {kinds: [Pod], namespaceSelector: {matchLabels: {team: red}}}, steps: [{default: {metadata: {labels: {c: x}}}}]`,
		},
		objects: []string{aPod("", app)},
	}, {
		name: "a condition that only an update can meet",
		specs: []string{
			`match: {kinds: [ConfigMap], operations: [UPDATE], when: "oldObject.metadata.name != ''"}, onError: Deny, steps: [{set: {data: {a: b}}}]`,
			`match: {kinds: [ConfigMap]}, onError: Deny, steps: [{set: {metadata: {labels: {a: b}}}}]`,
		},
		objects: []string{manifest("v1", "ConfigMap", "", "")},
	}, {
		name: "steps that see each other's fields",
		specs: []string{onPods + `steps: [
  {target: Containers, default: {readinessProbe: {exec: {command: [a]}}}},
  {target: Containers, default: {readinessProbe: {tcpSocket: {port: 80}}}}]`,
			onPods + `steps: [
  {target: Containers, default: {livenessProbe: {exec: {command: [a]}}}},
  {target: Containers, default: {livenessProbe: {initialDelaySeconds: 9}}}]`},
		objects: []string{aPod("", app)},
	}, {
		name:    "a list is removed and written anew",
		specs:   []string{onPods + `steps: [{target: Containers, remove: [env]}, {target: Containers, default: {env: [{name: B}]}}]`},
		objects: []string{withContainer("env: [{name: A}]")},
	}})
}

func TestGuards(t *testing.T) {
	const controlled = "labels: {app: web}, ownerReferences: [{apiVersion: v1, kind: Owner, name: a, uid: '1', controller: true}]"
	runCorners(t, []corner{{
		name:    "frozen while immutable",
		specs:   []string{`match: {kinds: [ConfigMap]}, steps: [{set: {data: {a: b}, metadata: {labels: {a: b}}}}, {remove: [data.c]}]`},
		objects: []string{manifest("v1", "ConfigMap", "", "immutable: true, data: {c: d}"), manifest("v1", "ConfigMap", "", "data: {c: d}")},
	}, {
		name:    "a controller's labels",
		specs:   []string{onPods + `steps: [{set: {metadata: {labels: {app: other, new: a}}}}]`},
		objects: []string{aPod(controlled, app), aPod("labels: {app: web}", app)},
	}, {
		name:    "a workload's own fields, and not its template",
		specs:   []string{`match: {kinds: [Deployment, Pod]}, steps: [{set: {metadata: {labels: {a: b}}}}, {target: Containers, set: {tty: true}}]`},
		objects: []string{manifest("apps/v1", "Deployment", "", "spec: {"+fmt.Sprintf(selecting, "{metadata: {labels: {app: web}}, spec: {"+app+"}}")+"}"), aPod("", app)},
	}})
}

// Each case is tried as a default, which stands back, and as a set, which fails.
func TestEditsThatWouldNotBeValid(t *testing.T) {
	const spread = "topologySpreadConstraints: [{topologyKey: a, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, matchLabelKeys: [a], labelSelector: {matchLabels: {a: b}}}], "
	const device = "volumes: [{name: a, persistentVolumeClaim: {claimName: a}}, {name: b, emptyDir: {}}], containers: [{name: app, image: app, volumeDevices: [{name: a, devicePath: /a}]}]"
	var corners []corner
	for name, c := range map[string]struct {
		step, object string
		onlyDefault  bool
	}{
		"a label in matchLabelKeys": {step: "{ACTION: {metadata: {labels: {a: b, c: d}}}}", object: aPod("", spread+app)},
		"annotations": {
			step:   "{ACTION: {metadata: {annotations: {a: b, c: " + strings.Repeat("x", 200) + "}}}}",
			object: aPod("annotations: {big: "+strings.Repeat("x", 262000)+"}", app),
		},
		"a field for Linux": {step: "{ACTION: {spec: {securityContext: {fsGroup: 1}, schedulerName: a}}}", object: aPod("", windowsPod)},
		"nameservers":       {step: "{ACTION: {spec: {dnsConfig: {nameservers: [192.0.2.3, 192.0.2.4]}}}}", object: aPod("", "dnsConfig: {nameservers: [192.0.2.1, 192.0.2.2]}, "+app)},
		"a container's name": {
			step:   "{ACTION: {spec: {initContainers: [{name: app, image: a}, {name: b, image: b}]}}}",
			object: aPod("", app),
		},
		"a limit below its request": {
			step:   "{target: Containers, ACTION: {resources: {limits: {cpu: 1, memory: 1Gi}}}}",
			object: withContainer("resources: {requests: {memory: 2Gi}}"),
		},
		"the pod's budget": {
			step:   "{target: Containers, ACTION: {resources: {requests: {cpu: 2, memory: 1Gi}}}}",
			object: aPod("", "resources: {requests: {cpu: 1, memory: 8Gi}}, "+app),
		},
		"a limit that would be copied over the pod's budget": {
			step:   "{target: Containers, ACTION: {resources: {requests: {memory: 2Gi}, limits: {memory: 3Gi}}}}",
			object: aPod("", "resources: {requests: {memory: 1Gi}}, "+app),
		},
		"two containers over the pod's budget": {
			step:        "{ACTION: {spec: {containers: [{name: a, image: a, resources: {requests: {cpu: 2}}}, {name: b, image: b, resources: {requests: {cpu: 2}}}]}}}",
			object:      aPod("", "resources: {requests: {cpu: 1}}, "+app),
			onlyDefault: true,
		},
		"a hook in an init container": {
			step:   "{target: Containers, containers: {types: [App, Init]}, ACTION: {lifecycle: {preStop: {exec: {command: [a]}}}}}",
			object: aPod("", "initContainers: [{name: init, image: a}], "+app),
		},
		"a part of a probe":    {step: "{target: Containers, ACTION: {readinessProbe: {timeoutSeconds: 2}}}", object: aPod("", app)},
		"privilege escalation": {step: "{target: Containers, ACTION: {securityContext: {allowPrivilegeEscalation: false}}}", object: withContainer("securityContext: {capabilities: {add: [CAP_SYS_ADMIN]}}")},
		"a mount on a device":  {step: "{target: Containers, ACTION: {volumeMounts: [{name: b, mountPath: /a/}]}}", object: aPod("", device), onlyDefault: true},
	} {
		spec := onPods + "steps: [" + c.step + "]"
		corners = append(corners, corner{"default: " + name, []string{strings.ReplaceAll(spec, "ACTION", "default")}, []string{c.object}, standsBack})
		if !c.onlyDefault {
			corners = append(corners, corner{"set: " + name, []string{strings.ReplaceAll(spec, "ACTION", "set")}, []string{c.object}, fails})
		}
	}
	runCorners(t, append(corners, corner{
		name:    "a key in binaryData",
		specs:   []string{`match: {kinds: [ConfigMap]}, steps: [{default: {data: {a: b, c: d}}}]`},
		objects: []string{manifest("v1", "ConfigMap", "", "binaryData: {a: YQ==}")},
		outcome: standsBack,
	}, corner{
		name:    "a volume that is a device",
		specs:   []string{onPods + `steps: [{set: {spec: {volumes: [{name: a, emptyDir: {}}]}}}]`},
		objects: []string{aPod("", device)},
		outcome: fails,
	}))
}

func TestWhatAnEditEntails(t *testing.T) {
	runCorners(t, []corner{{
		name:    "classes",
		specs:   []string{onPods + `steps: [{set: {spec: {priorityClassName: low, runtimeClassName: gvisor}}}]`},
		objects: []string{aPod("", "runtimeClassName: kata, "+app)},
	}, {
		name:    "the token",
		specs:   []string{onPods + `steps: [{default: {spec: {automountServiceAccountToken: false}}}]`},
		objects: []string{aPod("", "initContainers: [{name: init, image: a}], "+app), aPod("", "automountServiceAccountToken: true, "+app)},
	}, {
		name:    "a request that was copied",
		specs:   []string{onPods + `steps: [{target: Containers, set: {resources: {limits: {memory: 1Gi}}}}]`},
		objects: []string{withContainer("resources: {limits: {memory: 2Gi}}")},
	}, {
		name:    "an older annotation",
		specs:   []string{onPods + `steps: [{set: {spec: {securityContext: {seccompProfile: {type: RuntimeDefault}}}}}]`},
		objects: []string{aPod("annotations: {seccomp.security.alpha.kubernetes.io/pod: unconfined}", app)},
	}})
}

func TestImageFunctions(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("a", 64)
	var objects []string
	for _, image := range []string{
		"nginx", "nginx:1.27", "nginx" + digest, "nginx:1" + digest, "shop/web", "docker.io/nginx", "Index.Docker.io:443/nginx", "registry-1.docker.io/a/b",
		"localhost/a", "localhost:5000/a:1", "Host/a", "A.example:5000/a/b:c", "[::1]:5000/a", "[2001:db8:0:0:0:0:0:1]/a", "a_b.example/a", "m.example/hub/a", "m.example/a",
		"Nginx", "a b", "a:", "a@sha256:abc", "a@md5:" + strings.Repeat("a", 32), strings.Repeat("a", 64), "a.example/" + strings.Repeat("a", 250), strings.Repeat("a", 256),
	} {
		objects = append(objects, aPod("", fmt.Sprintf("containers: [{name: a, image: %q}, {name: b, image: app}, {name: c, image: app}]", image)))
	}
	var corners []corner
	for _, function := range []string{"mirror", "withRegistry"} {
		step := `{target: Containers, when: images.isValid(self.image), set: {image: {$cel: "images.` + function + `(self.image, 'm.example/hub/')"}}}`
		corners = append(corners, corner{name: function, specs: []string{onPods + "steps: [" + step + "]"}, objects: objects})
	}
	const parts = `{target: Containers, set: {args: {$cel: "[images.registry(self.image), images.repository(self.image), images.tag(self.image), images.digest(self.image)]"}}}`
	runCorners(t, append(corners, corner{name: "parts", specs: []string{onPods + "steps: [" + parts + "]"}, objects: objects}))
}

// Going over a cost limit fails a mutation, which a comparison shows.
func TestFiftyContainers(t *testing.T) {
	var env, containers []string
	for i := range 20 {
		env = append(env, fmt.Sprintf("{name: SETTING_%d, value: old}", i))
	}
	for i := range 50 {
		containers = append(containers, fmt.Sprintf("{name: app-%d, image: 'registry.example.com/team/app-%[1]d:1.0', env: [%s]}", i, strings.Join(env, ", ")))
	}
	var rules string
	for _, name := range []string{"add-capabilities", "container-user", "default-requests", "inject-sidecar", "log4j-no-lookups", "mirror-images", "proxy-env"} {
		sample := testenv.Sample{RuleFile: testenv.Path("config/samples/" + name + "/rule.yaml")}
		rules += "---\n" + sample.RuleWithoutEphemeral(t)
	}
	rules = strings.ReplaceAll(rules, "onError: Deny", "onError: Warn")
	run(t, []scenario{{"seven samples", rules, func(t *testing.T, p *pair) {
		p.compare(t, "create", pod.object(t, newNamespace(t, nil), "annotations: {example.com/agent: 'true'}", "containers: ["+strings.Join(containers, ", ")+"]"))
		p.wantChanges(t)
	}}})
}
