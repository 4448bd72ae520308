package rerun

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
)

const (
	pod    = "match: {kinds: [Pod]}, "
	custom = "match: {kinds: [example.com/Widget]}, "
)

func setImage(when, image string) string {
	return fmt.Sprintf(pod+`steps: [{target: Containers, when: %q, set: {image: {$cel: %q}}}]`, when, image)
}

func setWidget(when, value string) string {
	return fmt.Sprintf(custom+`steps: [{when: %q, set: {spec: {value: {$cel: %q}}}}]`, when, value)
}

// repeatable are rules that read what they write, and need no second pass.
var repeatable = map[string][]string{
	"an image is rebuilt from its parts": {setImage("true", `'registry.io/' + images.path(self.image) + ':' + images.tag(self.image)`)},
	"a prefix is added where it lacks":   {setImage(`!self.image.startsWith('mirror.io/')`, `'mirror.io/' + self.image`)},
	"a prefix is swapped":                {setImage(`self.image.startsWith('old.io/')`, `'new.io/' + self.image.substring(7)`)},
	"a prefix is stripped":               {setImage(`self.image.startsWith('old.io/')`, `regex.replace(self.image, '^old.io/', '')`)},
	"a host is replaced by a pattern":    {setImage("true", `regex.replace(self.image, '^[^/]+/', 'mirror.io/')`)},
	"an image is mirrored":               {setImage(`images.registry(self.image) == 'quay.io'`, `images.mirror(self.image, 'mirror.io')`)},
	"a digest is taken for a tag": {
		setImage(`images.registry(self.image) == 'docker.io'`, `'mirror.io/' + images.path(self.image) + ':' + (images.digest(self.image) != '' ? images.digest(self.image) : images.tag(self.image))`),
	},
	"an image is pinned": {setImage("true", `images.resolve(self.image)`)},
	"a registry is looked up": {pod + `variables: [{name: config, lookup: {kind: ConfigMap, name: images}}],
		steps: [{target: Containers, set: {image: {$cel: "variables.config.data.registry + '/' + images.path(self.image) + ':' + images.tag(self.image)"}}}]`},
	"a domain is replaced": {`match: {kinds: [Ingress]},
		steps: [{each: "spec.rules[*]", set: {host: {$cel: "self.host.replace('.old.com', '.new.com')"}}}]`},
	"a request is set to its limit": {`match: {kinds: [Workloads, Pod]},
		steps: [{target: Containers, set: {resources: {requests: {memory: {$cel: "self.?resources.?limits.?memory"}}}}}]`},
	"an argument is added where it lacks": {pod + `steps: [{target: Containers, when: "!('-v' in self.?args.orValue([]))",
		set: {args: {$cel: "self.?args.orValue([]) + ['-v']"}}}]`},
	"volumes go with their mounts": {pod + `variables: [{name: gone, expression: "pod.spec.?volumes.orValue([]).filter(v, has(v.hostPath)).map(v, v.name)"}],
		steps: [{each: "spec.volumes[*]", when: "self.name in variables.gone", remove: [.]},
			{target: Containers, each: "volumeMounts[*]", when: "self.name in variables.gone", remove: [.]}]`},
	"a label is moved": {pod + `steps: [{set: {metadata: {labels: {new: {$cel: "object.metadata.?labels.?old"}}}}}, {remove: [metadata.labels.old]}]`},
	"a later rule reads an earlier one's label": {
		pod + `steps: [{default: {metadata: {labels: {tier: web}}}}]`,
		`match: {kinds: [Pod], objectSelector: {matchLabels: {tier: web}}}, steps: [{set: {spec: {priorityClassName: high}}}]`,
	},
	"two rules overwrite each other": {
		pod + `steps: [{when: "!has(object.spec.hostname) || object.spec.hostname != 'a'", set: {spec: {hostname: a}}}]`,
		pod + `steps: [{set: {spec: {hostname: b}}}]`,
	},
	"a list is replaced":          {pod + `steps: [{remove: [spec.tolerations]}, {default: {spec: {tolerations: [{key: a, operator: Exists}]}}}]`},
	"a number is capped":          {setWidget("object.spec.value > 5", "5")},
	"a text is put in lower case": {setWidget("true", "object.spec.value.lowerAscii()")},
	"the old value is counted up": {setWidget("oldObject != null", "oldObject.spec.value + 1")},
}

func TestRulesThatNeedOnePass(t *testing.T) {
	for name, specs := range repeatable {
		t.Run(name, func(t *testing.T) {
			if finding := Check(t.Context(), ruletest.Compile(t, specs...)); finding != nil {
				t.Errorf("rule %s %s, on %s", finding.Rule, finding, finding.Object)
			}
		})
	}
}

const growing = `steps: [{set: {metadata: {labels: {count: {$cel: "object.metadata.?labels.?count.orValue('') + 'x'"}}}}}]`

// neverSettling are rules that change the object in every pass, but only once their conditions hold.
var neverSettling = map[string]string{
	"a prefix":                           setImage("true", `'mirror/' + self.image`),
	"one registry":                       setImage(`images.registry(self.image) == 'quay.io'`, `self.image.replace('quay.io/', 'quay.io/proxy/')`),
	"one tag":                            setImage(`images.tag(self.image) == 'nightly'`, `'old/' + self.image`),
	"a replacement that has its pattern": setImage("true", `self.image.replace('gcr.io/', 'mirror.io/gcr.io/')`),
	"a regular expression":               setImage(`self.image.matches('team-[0-9]{3}/(web|db):v[0-9]+$')`, `'x/' + self.image`),
	"a prefix and a suffix":              setImage(`self.image.startsWith('shop/') && self.image.endsWith(':edge')`, `self.image.replace('shop/', 'shop/x')`),
	"an image's label":                   setImage(`images.labels(self.image).?vendor.orValue('') == 'acme'`, `'x/' + self.image`),
	"an argument":                        pod + `steps: [{target: Containers, set: {args: {$cel: "self.?args.orValue([]) + ['-v']"}}}]`,
	"a variable's value":                 pod + `steps: [{target: Containers, each: "env[name=JAVA_OPTS]", set: {value: {$cel: "self.value + ' -Xmx1g'"}}}]`,
	"a quantity":                         pod + `steps: [{target: Containers, set: {resources: {limits: {memory: {$cel: "quantity(self.resources.limits.memory).add(quantity('1Mi'))"}}}}}]`,
	"a number in an annotation":          pod + `steps: [{set: {metadata: {annotations: {count: {$cel: "string(int(object.metadata.annotations.count) + 1)"}}}}}]`,
	"every label":                        pod + `steps: [{set: {metadata: {labels: {$cel: "object.metadata.labels.transformMap(k, v, k.startsWith('team/'), v + 'x')"}}}}]`,
	"a sidecar":                          pod + `steps: [{target: Containers, containers: {types: [Sidecar], names: ["*-proxy"], images: ["envoy:*"]}, set: {workingDir: {$cel: "self.workingDir + '/x'"}}}]`,
	"a debug container":                  pod + `steps: [{target: Containers, containers: {types: [Ephemeral]}, set: {image: {$cel: "'x/' + self.image"}}}]`,
	"a CronJob":                          `match: {kinds: [CronJob]}, steps: [{target: Pod, set: {spec: {hostname: {$cel: "'x' + self.spec.hostname"}}}}]`,
	"a custom kind's number":             setWidget("object.spec.value > 100", "object.spec.value * 2"),
	"a custom kind's list":               setWidget("object.spec.enabled", "object.spec.value + ['x']"),
	"a custom kind's items":              custom + `steps: [{each: "spec.data[*].remote", set: {key: {$cel: "'prefix-' + self.key"}}}]`,
	"a custom kind's scalar items":       custom + `steps: [{each: "spec.hosts[*]", set: {$cel: "self + '.example'"}}]`,
	"a custom kind's pod":                custom + `steps: [{target: Containers, set: {image: {$cel: "'x/' + self.image"}}}]`,
	"a wildcard":                         `match: {kinds: ["*"], when: "object.kind == 'Secret'"}, ` + growing,
	"a group":                            `match: {kinds: ["apps/*"]}, ` + growing,
	"a binding":                          `match: {kinds: [Pod], subresources: [binding]}, ` + growing,
	"a Namespace":                        `match: {kinds: [Namespace], namespaces: ["team-*"], namespaceSelector: {matchLabels: {a: b}}}, ` + growing,
	"a narrow match": `match: {kinds: [Workloads], operations: [UPDATE], names: ["web-*"], namespaces: [shop], os: windows,
		objectSelector: {matchLabels: {a: b}, matchExpressions: [{key: c, operator: DoesNotExist}, {key: d, operator: In, values: [e, f]}]},
		namespaceSelector: {matchLabels: {stage: prod}}}, ` + growing,
	"many conditions": `match: {kinds: [Pod], when: "request.userInfo.username.startsWith('system:') && 'admins' in request.userInfo.groups &&
		request.namespace in ['a', 'b'] && namespaceObject.metadata.annotations.owner == 'me' && !has(object.spec.nodeName) && object.spec.hostNetwork &&
		object.spec.containers.exists(c, c.ports.exists(p, p.containerPort == 443)) && size(object.spec.tolerations) >= 2"}, ` + growing,
	"the stored object": `match: {kinds: [Pod], when: "oldObject.metadata.labels.stage == 'old' && object.metadata.labels.stage == 'new'"}, ` + growing,
	"a lookup": `variables: [{name: config, lookup: {kind: ConfigMap, name: c}}, {name: settings, expression: "yaml.parse(variables.config.data.settings)"}],
		match: {kinds: [Pod], when: "variables.settings.mode == 'strict'"}, ` + growing,
	"an absent lookup": `variables: [{name: config, lookup: {kind: ConfigMap, name: c, optional: true}}], match: {kinds: [Pod], when: "variables.config == null"}, ` + growing,
}

func TestRulesThatNeverSettle(t *testing.T) {
	for name, spec := range neverSettling {
		t.Run(name, func(t *testing.T) {
			if finding := Check(t.Context(), ruletest.Compile(t, spec)); finding == nil || !finding.NeverSettles || finding.Rule != "a" {
				t.Errorf("got %#v", finding)
			}
		})
	}
}

var settlingElsewhere = map[string]struct {
	specs      []string
	rule, want string
}{
	"a step reads a later one's label": {
		[]string{pod + `steps: [{when: "object.metadata.?labels.?tier.orValue('') == 'web'", set: {spec: {hostname: web}}}, {default: {metadata: {labels: {tier: web}}}}]`},
		"a", "changes spec.hostname only when it runs a second time",
	},
	"a selector reads a later rule's label": {
		[]string{
			`match: {kinds: [Pod], objectSelector: {matchLabels: {tier: web}}}, steps: [{set: {spec: {hostname: web}}}]`,
			`match: {kinds: [Pod], names: [shop]}, steps: [{set: {metadata: {labels: {tier: web}}}}]`,
		},
		"a", "changes spec.hostname only",
	},
	"a filter reads a later step's image": {
		[]string{pod + `steps: [{target: Containers, containers: {images: ["new/*"]}, set: {tty: true}},
			{target: Containers, containers: {images: ["old/*"]}, set: {image: new/app}}]`},
		"a", "].tty only",
	},
	"a later rule adds a container": {
		[]string{
			pod + `steps: [{target: Containers, default: {tty: true}}]`,
			pod + `steps: [{default: {spec: {containers: [{name: proxy, image: envoy}]}}}]`,
		},
		"a", "changes spec.containers[name=proxy].tty only",
	},
	"an item changes places": {
		[]string{pod + `steps: [{remove: ["metadata.finalizers[=a.io/a]"]}, {default: {metadata: {finalizers: [a.io/a, a.io/b]}}}]`},
		"a", "changes metadata.finalizers",
	},
	"a variable is worked out anew": {
		[]string{pod + `variables: [{name: had, expression: "has(object.spec.hostname)"}],
			steps: [{default: {spec: {hostname: web}}}, {when: variables.had, set: {spec: {subdomain: own}}}]`},
		"a", "changes spec.subdomain only",
	},
	"a count includes the new item": {
		[]string{pod + `steps: [{set: {metadata: {annotations: {count: {$cel: "string(size(object.spec.containers))"}}}}},
			{default: {spec: {containers: [{name: proxy, image: envoy}]}}}]`},
		"a", "changes metadata.annotations.count only",
	},
	"a rule reads what it has removed": {
		[]string{pod + `steps: [{set: {spec: {hostname: {$cel: object.metadata.labels.host}}}}, {remove: [metadata.labels.host]}]`},
		"a", "fails when it runs again on its own result (spec.hostname: no such key: host",
	},
	"other rules overwrite each other": {
		[]string{
			pod + `steps: [{set: {spec: {hostname: a}}}]`,
			pod + `steps: [{when: "has(object.spec.nodeName)", set: {spec: {subdomain: a}}}]`,
			pod + `steps: [{set: {spec: {hostname: b, nodeName: c}}}]`,
		},
		"b", "changes spec.subdomain only",
	},
}

func TestRulesThatSettleOnAnotherResult(t *testing.T) {
	for name, test := range settlingElsewhere {
		t.Run(name, func(t *testing.T) {
			finding := Check(t.Context(), ruletest.Compile(t, test.specs...))
			if finding == nil {
				t.Fatal("found nothing")
			}
			if finding.Rule != test.rule || finding.NeverSettles || !strings.Contains(finding.String(), test.want) {
				t.Errorf("rule %s %s; want rule %s and %q", finding.Rule, finding, test.rule, test.want)
			}
		})
	}
}

func TestNothingIsTriedUnlessAWriteFeedsBack(t *testing.T) {
	set := ruletest.Compile(t,
		`match: {kinds: [Workloads, Pod], objectSelector: {matchLabels: {a: b}}}, steps: [
			{default: {metadata: {labels: {c: {$cel: object.metadata.name}}}}},
			{target: Pod, default: {spec: {containers: [{name: proxy, image: envoy}]}}},
			{target: Containers, set: {tty: true}},
			{target: Containers, when: "!has(self.stdin)", default: {env: [{name: A, value: b}]}}]`)
	for _, s := range subjectsOf(set) {
		if s.feedsBack() {
			t.Errorf("%s would be tried", s.kind)
		}
	}
}

func TestTheAnswerIsAlwaysTheSame(t *testing.T) {
	for name, spec := range neverSettling {
		first, second := Check(t.Context(), ruletest.Compile(t, spec)), Check(t.Context(), ruletest.Compile(t, spec))
		if !reflect.DeepEqual(first, second) {
			t.Errorf("%s: got %#v and then %#v", name, first, second)
		}
	}
}

func TestAnEndedContextStopsTheTrials(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if finding := Check(ctx, ruletest.Compile(t, neverSettling["a prefix"])); finding != nil {
		t.Errorf("got %#v", finding)
	}
}

func TestDeepRulesTakeLittleWork(t *testing.T) {
	variables := []string{`{name: v0, expression: "[object.spec.value, object.spec.other]"}`}
	for i := 1; i < 60; i++ {
		variables = append(variables, fmt.Sprintf(`{name: v%d, expression: "true ? variables.v%d : variables.v%[2]d"}`, i, i-1))
	}
	lists := "spec" + strings.Repeat(".list[*]", 40)
	spec := custom + `variables: [` + strings.Join(variables, ", ") + `],
		steps: [{each: "` + lists + `", when: "self.key in variables.v59 && self.key.matches('^(a{30}){30}$')", set: {key: a}}]`
	if finding := Check(t.Context(), ruletest.Compile(t, spec)); finding != nil {
		t.Errorf("rule %s %s", finding.Rule, finding)
	}
}
