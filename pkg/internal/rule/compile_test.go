package rule

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

var catalog = kubeschema.NewCatalog()

func withSpec(spec string) string {
	return "apiVersion: kubegraft.io/v1alpha1\nkind: Mutation\nmetadata: {name: r}\nspec: {" + spec + "}\n"
}

func withStep(step string) string { return withSpec("match: {kinds: [Pod]}, steps: [{" + step + "}]") }

func withMatch(match string) string {
	return withSpec("match: {" + match + "}, steps: [{remove: [metadata.labels]}]")
}

func load(text string) (*Set, error) {
	definitions, err := Read("rules.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	return CompileAll(definitions, catalog)
}

// refusals maps a rule with one fault to the end of its message.
var refusals = map[string]string{
	"kind: Pod": `not a rule: want apiVersion "kubegraft.io/v1alpha1" and kind "Mutation", got "" and "Pod"`,
	strings.Replace(withMatch("kinds: [Pod]"), "name: r", "", 1):        "metadata.name: a rule needs a name",
	strings.Replace(withMatch("kinds: [Pod]"), "name: r", "name: R", 1): `inner "-" or "."`,
	withSpec("match: {kinds: [Pod]}"):                                   "spec.steps: a rule needs at least one step",
	withMatch("kinds: [Pod]}, mode: audit, match2: {"):                  `unknown field "match2"; did you mean "match"?`,

	withMatch(""):                                                           "spec.match.kinds: a rule needs at least one kind",
	withMatch("kinds: Pod"):                                                 `spec.match.kinds: want a list, got "Pod"`,
	withMatch("kinds: [Deploymnet]"):                                        `did you mean "Deployment"? A custom kind is written group/Kind`,
	withMatch("kinds: [apps/Deploymnet]"):                                   `did you mean "Deployment"? A custom kind is written group/Kind`,
	withMatch("kinds: [networking.k8s.io/Ingres]"):                          `did you mean "Ingress"? A custom kind is written group/Kind`,
	withMatch("kinds: [v1/Pod]"):                                            `did you mean "Pod"? A custom kind is written group/Kind`,
	withMatch("kinds: [example.com/v1/Widget]"):                             `did you mean "example.com/Widget"?`,
	withMatch("kinds: [Pod], operations: [DELETE]"):                         `operations[0]: want one of CREATE, UPDATE, got "DELETE"`,
	withMatch("kinds: [Pod], namespaces: [no]"):                             "namespaces[0]: want a string, but YAML reads no as false; quote it",
	withMatch("kinds: [Pod], when: object.kind"):                            `want a boolean, but "object.kind" gives string`,
	withMatch("kinds: [Pod], when: self.kind == ''"):                        "self exists only in a step; use object or pod",
	withMatch("kinds: [Service], when: has(pod.spec)"):                      "this kind has no pod",
	withMatch("kinds: [Pod], when: 'time.now() == 1'"):                      "undeclared reference to 'now'",
	withMatch("kinds: [Pod], when: isQuantity(1)"):                          "quantity and isQuantity want a string",
	withMatch("kinds: [Pod, Workloads], when: has(object.spec.containers)"): "in jobTemplate.spec.template.spec (for CronJob)",

	withMatch("kinds: [Pod], objectSelector: {matchExpressions: [{key: a, operator: Is}]}"): `operator: want one of DoesNotExist, Exists, In, NotIn, got "Is"; did you mean "In"?`,

	withStep(""):                                    "spec.steps[0]: a step needs exactly one of default, set and remove",
	withStep("set: {}, remove: [a]"):                "spec.steps[0]: a step needs exactly one of default, set and remove",
	withStep("target: pod, set: {}"):                `target: want one of Object, Pod, Containers, got "pod"`,
	withStep("containers: {}, set: {}"):             "containers: this filter needs target: Containers",
	withStep("set: null"):                           "set: null is not a value; to delete a field, use remove",
	withStep("set: {spec: {hostname: ~}}"):          "set.spec.hostname: null is not a value; to delete a field, use remove",
	withStep("set: {kind: Job}"):                    "the API server refuses a change to kind",
	withStep("remove: [metadata]"):                  "the API server refuses a change to metadata.resourceVersion",
	withStep("remove: [.]"):                         `remove[0]: "." is a list item, so it needs each or target: Containers`,
	withStep("remove: ['spec.volumes[0]']"):         "never by index",
	withStep("remove: ['spec.volumes[naem=a]']"):    `spec.volumes: unknown field "naem"; did you mean "name"?`,
	withStep("remove: ['spec.volumes[=a]']"):        "[=a] compares a map with text",
	withStep("remove: ['spec.containers[tty=on]']"): "[tty=on] compares a boolean with text",
	withStep("remove: [/spec]"):                     `"/spec": bad path: it is dotted, as in metadata.labels["a.io/b"], and not a JSON Pointer`,
	withStep("remove: [spec.volumes.name]"):         "choose items first, as in [name=app] or [*]",
	withStep("each: spec.hostname, remove: ['.']"):  "each: spec.hostname: this is a string, not a list",

	withStep("set: {metadata: {labels: {a: 1.10}}}"):            "YAML reads 1.10 as 1.1; quote it",
	withStep("set: {metadata: {labels: {a: 1.5}}}"):             "want a string, got 1.5; quote it",
	withStep("set: {metadata: {labels: {a: 0644}}}"):            "YAML reads 0644 as 420; quote it",
	withStep("set: {metadata: {labels: {a: yes}}}"):             "YAML reads yes as true; quote it",
	withStep("set: {metadata: {labels: {a: b c}}}"):             `inner "-", "_" or "."`,
	withStep("set: {spec: {nodeSelector: {a/b/c: d}}}"):         `then at most 63 letters, digits and inner "-", "_" or "."`,
	withStep("set: {metadata: {labels: {'': a}}}"):              "a key cannot be empty",
	withStep("set: {spec: {priority: '1'}}"):                    `want an integer, got "1"`,
	withStep("set: {spec: {priority: 3000000000}}"):             "3000000000 is not a valid int32",
	withStep("set: {spec: {overhead: {cpu: 1 core}}}"):          `"1 core" is not a quantity such as 500m, 2 or 128Mi`,
	withStep("set: {spec: {volumes: [{emptyDir: {}}]}}"):        "known by its name, which is missing",
	withStep("set: {spec: {volumes: [{name: a}, {name: a}]}}"):  "[name=a] is in this list twice",
	withStep("set: {spec: {hostname: {$cel: a, b: c}}}"):        "$cel must be the only key of its map",
	withStep("set: {spec: {hostname: {$cel: '[1]'}}}"):          `want a string, but "[1]" gives list(int)`,
	withStep("set: {spec: {hostname: {$cel: self.spec.Host}}}"): `CEL 1:10: unknown field "Host"; did you mean "hostAliases"?`,

	withStep("set: {spec: {volumes: [{name: a, emptyDir: {}, secret: {}}]}}"): "emptyDir and this secret exclude each other",

	withSpec("match: {kinds: [Pod, Service]}, steps: [{target: Pod, set: {}}]"):                     "Service has no pod (for Service)",
	withSpec("match: {kinds: [a.io/B]}, steps: [{target: Pod, set: {spec: {dnsconfig: {}}}}]"):      `did you mean "dnsConfig"?`,
	withSpec("match: {kinds: [Pd]}, steps: [{target: Pod, set: {spec: {dnsconfig: {}}}}]"):          `did you mean "dnsConfig"?`,
	withSpec("match: {kinds: [a.io/B]}, steps: [{set: {metadata: {lables: {}}}}]"):                  `did you mean "labels"?`,
	withSpec("match: {kinds: [Secret]}, steps: [{set: {data: {a: plain text}}}]"):                   "is not a valid base64 string",
	withSpec("match: {kinds: [Pod]}, podTemplatePath: spec.pod, steps: [{remove: [spec.volumes]}]"): "the rule matches none",
}

func TestRefusals(t *testing.T) {
	for text, want := range refusals {
		if _, err := load(text); err == nil || !strings.Contains(err.Error()+"\n", want+"\n") {
			t.Errorf("%s\ngot: %v\nwant a line ending: %s", text, err, want)
		}
	}
}

func TestOnlyNamespacedKindsNeedALookUp(t *testing.T) {
	for kinds, want := range map[string]bool{"[Namespace, Node]": false, "[Namespace, Pod]": true, "[a.io/B]": true} {
		set, err := load(withMatch("kinds: " + kinds + ", namespaceSelector: {matchLabels: {a: b}}"))
		if err != nil || set.Rules()[0].NeedsNamespace() != want {
			t.Errorf("%s: want %t; error %v", kinds, want, err)
		}
	}
}

func TestANamespaceInTheMetadata(t *testing.T) {
	const previous = "annotations: {internal.config.kubernetes.io/previousNamespaces: "
	for _, test := range []struct {
		metadata, match string
		refused         bool
	}{
		{metadata: "namespace: team-a", refused: true},
		{metadata: "namespace: default", refused: true},
		{metadata: "namespace: team-a", match: "excludeNamespaces: [a]", refused: true},
		{metadata: "namespace: team-a, " + previous + "team-a}", refused: true},
		{metadata: "namespace: team-a, " + previous + "'default,base'}"},
		{metadata: "namespace: team-a", match: "namespaces: [team-a]"},
		{metadata: "namespace: team-a", match: "namespaces: ['*']"},
		{metadata: "namespace: ''"},
	} {
		_, err := load(strings.Replace(withMatch("kinds: [Pod], "+test.match), "name: r", "name: r, "+test.metadata, 1))
		if (err != nil) != test.refused {
			t.Errorf("%+v: got %v", test, err)
		}
		if err != nil && !strings.Contains(err.Error(), "spec.match.namespaces") {
			t.Errorf("%+v: the error does not point to match.namespaces: %v", test, err)
		}
	}
}

func TestGlobs(t *testing.T) {
	for _, test := range []struct {
		pattern, text string
		want          bool
	}{
		{"*", "", true}, {"a*a", "a", false}, {"a*a", "aa", true}, {"*b*d", "a/b/c/d", true}, {"*ab*b", "ab", false},
		{"a", "ab", false}, {"a?", "ab", false}, {"[a]", "[a]", true}, {"a**", "a", true},
	} {
		if got := (Globs{test.pattern}).Match(test.text); got != test.want {
			t.Errorf("%q on %q: got %t", test.pattern, test.text, got)
		}
	}
}

// Whatever the text, loading ends with rules or with problems that each have a line.
func FuzzLoad(f *testing.F) {
	for text := range refusals {
		f.Add(text)
	}
	files, _ := filepath.Glob("../../../config/presets/*.yaml")
	for _, file := range append(files, "load/testdata/problems.yaml") {
		text, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		set, err := load(text)
		if (set == nil) == (err == nil) {
			t.Fatalf("got %v and %v", set, err)
		}
		problems, _ := errors.AsType[Problems](err)
		for _, problem := range problems {
			if problem.Line == 0 || problem.Message == "" {
				t.Errorf("vague problem: %+v", problem)
			}
		}
	})
}

func TestAMistakeIsToldItsCure(t *testing.T) {
	for _, test := range []struct{ kinds, step, want string }{
		{"Deployment", "default: {spec: {dnsConfig: {}}}", `"dnsConfig"; it belongs further down, in template.spec`},
		{"Pod", "default: {spec: {imagePullPolicy: Always}}", "it belongs further down, in containers[*]"},
		{"Ingress", "default: {ingressClassName: a}", "it belongs further down, in spec"},
		{"Pod", "default: {spec: {dnsConfig: {ndots: 2}}}", "the fields here are nameservers, options, searches"},
		{"Pod", "default: {spec: {volume: []}}", `did you mean "volumes"?`},
		{"Pod", "default: {spec: {replicas: 1}}", "the nearest name here is"},
		{"'*'", "remove: [spec]", "to remove spec, name the kinds"},
		{"Pod", "set: {spec: {hostname: {cel: pod.metadata.name}}}", "a computed value is written {$cel: ...}"},
		{"Pod", "set: {spec: {hostname: {$cel: metadata.name}}}", "start from object, pod or self"},
		{"Pod", "remove: [/metadata/labels]", "not a JSON Pointer"},
		{"Pod", "remove: [spec.volumes[name=tmp]]", "must be quoted"},
	} {
		text := "apiVersion: kubegraft.io/v1alpha1\nkind: Mutation\nmetadata: {name: a}\nspec:\n  match: {kinds: [" + test.kinds + "]}\n  steps:\n  - " + test.step
		if _, err := load(text); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.step, err, test.want)
		}
	}
}
