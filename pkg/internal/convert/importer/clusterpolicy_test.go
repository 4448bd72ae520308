package importer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/test/helpers/casefile"
)

// A ruleCase is one rule of a ClusterPolicy, and how it is printed or why it is not. That the
// results agree with Kyverno's is tested in test/importing.
type ruleCase struct {
	// Rule is for Pod, with no autogen, unless it has a match.
	Rule map[string]json.RawMessage
	// Spec is the text of the printed spec, and Notes are parts of the comments.
	Spec  string
	Notes []string
	// Refused is a part of the refusal.
	Refused string
}

func clusterPolicyOf(rule string) string {
	return `{"apiVersion": "kyverno.io/v1", "kind": "ClusterPolicy", "spec": {"rules": [` + rule + `]},
		"metadata": {"name": "p", "annotations": {"pod-policies.kyverno.io/autogen-controllers": "none"}}}`
}

func importText(t *testing.T, text string) (*Result, error) {
	t.Helper()
	input := NewInput()
	if err := input.Add("policy.yaml", []byte(text)); err != nil {
		return nil, err
	}
	return Import(t.Context(), input, Options{Catalog: kubeschema.NewCatalog()})
}

func TestClusterPolicy(t *testing.T) {
	casefile.Run(t, "testdata/clusterpolicy-*.yaml", func(c ruleCase, t *testing.T) {
		if c.Rule["match"] == nil {
			c.Rule["match"] = json.RawMessage(`{"any": [{"resources": {"kinds": ["Pod"]}}]}`)
		}
		rule, _ := json.Marshal(c.Rule)
		result, err := importText(t, clusterPolicyOf(string(rule)))
		if err != nil {
			t.Fatal(err)
		}
		outcome := result.Outcomes[0]
		if outcome.Refusal != nil {
			if c.Refused == "" || !strings.Contains(outcome.Refusal.Error(), c.Refused) {
				t.Errorf("got the refusal %q, want %q", outcome.Refusal, c.Refused)
			}
			return
		}
		head, spec, _ := strings.Cut(string(outcome.Written.YAML), "\nspec:\n")
		if diff := cmp.Diff(c.Spec, strings.ReplaceAll(strings.TrimPrefix(spec, "  "), "\n  ", "\n")); diff != "" {
			t.Errorf("(-want +got):\n%s\n%s", diff, spec)
		}
		for _, note := range c.Notes {
			if !strings.Contains(head, note) {
				t.Errorf("no comment has %q:\n%s", note, head)
			}
		}
	})
}

func labelRule(value string) string {
	quoted, _ := json.Marshal(value)
	return `{"name": "r", "match": {"resources": {"kinds": ["Pod"]}}, "mutate": {"patchStrategicMerge": {"metadata": {"annotations": {"a": ` + string(quoted) + `}}}}}`
}

// TestGrowthIsRefused has policies that are short, and whose translation would double at every step.
func TestGrowthIsRefused(t *testing.T) {
	var doubling []string
	for i := 1; i < 60; i++ {
		doubling = append(doubling, fmt.Sprintf(`{"name": "v%d", "variable": {"jmesPath": "[v%d, v%[2]d]"}}`, i, i-1))
	}
	loop := `{"list": "request.object.spec.[containers, initContainers, volumes, tolerations][]", "foreach": [`
	for name, c := range map[string]struct{ rule, want string }{
		"a function that repeats its argument": {labelRule("{{ request.name" + strings.Repeat(" | trim_prefix(@, 'a')", 60) + " }}"), "too large"},
		"lists of lists":                       {labelRule("{{ request.name" + strings.Repeat(" | [@, @]", 60) + " }}"), "too large"},
		"a constant that doubles":              {labelRule("{{ 'a'" + strings.Repeat(" | concat(@, @)", 60) + " }}"), "too large"},
		"deep parentheses":                     {labelRule("{{" + strings.Repeat("(", 100_000) + "}}"), "at most 4096 bytes"},
		"deep braces":                          {labelRule(strings.Repeat("{{", 50_000) + "request.name" + strings.Repeat("}}", 50_000)), "spec.rules[0]"},
		"many inserts":                         {labelRule(strings.Repeat("{{request.name}}", 5000)), "at most 1000"},
		"a large spec":                         {labelRule(strings.Repeat("a", 300<<10)), "at most 256 KiB"},
		"variables that double": {
			strings.Replace(labelRule("{{ v59 }}"), "{", `{"context": [{"name": "v0", "variable": {"value": "a"}}, `+strings.Join(doubling, ", ")+"], ", 1), "too large",
		},
		"a long pointer": {
			`{"match": {"resources": {"kinds": ["a.io/v1/B"]}}, "mutate": {"patchesJson6902": "- {op: add, value: 1, path: ` + strings.Repeat("/a", 100_000) + `}"}}`, "at most 32 parts",
		},
		"a deep merge": {
			`{"match": {"resources": {"kinds": ["a.io/v1/B"]}}, "mutate": {"patchStrategicMerge": ` + strings.Repeat(`{"a": `, 100) + "1" + strings.Repeat("}", 102), "at most 32 maps deep",
		},
		"loops in loops": {
			`{"name": "r", "match": {"resources": {"kinds": ["Pod"]}}, "mutate": {"foreach": [` + strings.Repeat(loop, 20) + strings.Repeat("]}", 20) + "]}}", "at most 4 deep",
		},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := importText(t, clusterPolicyOf(c.rule))
			if err != nil {
				t.Fatal(err)
			}
			if refusal := result.Outcomes[0].Refusal; refusal == nil || !strings.Contains(refusal.Error(), c.want) {
				t.Errorf("got %.300v, want a refusal with %q", refusal, c.want)
			}
		})
	}
}

// expectRulesOrRefusal fails on a panic, and on a policy that is neither converted nor told of. Import itself compiles what it prints.
func expectRulesOrRefusal(t *testing.T, text string) {
	t.Helper()
	result, err := importText(t, text)
	if err != nil {
		return
	}
	for _, outcome := range result.Outcomes {
		if refusal := outcome.Refusal; (outcome.Written == nil) == (refusal == nil) || refusal != nil && (refusal.Reason == "" || refusal.Advice == "") {
			t.Errorf("got the outcome %+v", outcome)
		}
	}
}

// FuzzJMESPath puts an expression in each place where one can stand.
func FuzzJMESPath(f *testing.F) {
	for _, expression := range []string{
		"request.object.spec.volumes[?hostPath].name | join(',', @)", "request.object.spec.[initContainers, containers][]", "images.containers.*.tag || `[]`",
		`images.containers."{{ request.name }}".path`, "merge(request.object.metadata.labels, {a: null})", "keys(request.object.spec)[-1]",
		"request.object.spec.hostNetwork && 'a' || `1`", "to_string({a: request.userInfo.groups})", "regex_replace_all('(a)', request.name, '$1x')",
		"not_null(request.oldObject.kind, images)", "length(parse_yaml(request.name).a[0] || '') > `2`", "request.object.metadata.labels.*",
	} {
		f.Add(expression, uint8(0))
		f.Add(expression, uint8(3))
	}
	operators := []string{"Equals", "NotEquals", "AnyIn", "AllIn", "AnyNotIn", "AllNotIn", "GreaterThan"}
	f.Fuzz(func(t *testing.T, expression string, operator uint8) {
		bare, _ := json.Marshal(expression)
		braced, _ := json.Marshal("{{ " + expression + " }}")
		operation, _ := json.Marshal("- {op: add, path: /spec/tolerations/-, value: {{ " + expression + " }} }")
		const label = `"patchStrategicMerge": {"metadata": {"labels": {"a": "b"}}}`
		for _, body := range []string{
			`"mutate": {"patchStrategicMerge": {"metadata": {"labels": %[2]s, "annotations": {"a": %[2]s, "+(b)": %[2]s, %[2]s: "c"}}}}`,
			`"mutate": {"patchStrategicMerge": {"spec": {"containers": [{"(image)": %[2]s, "args": [%[2]s]}]}}}`,
			`"mutate": {"patchesJson6902": %[4]s}`,
			`"mutate": {"foreach": [{"list": %[1]s, "patchStrategicMerge": {"metadata": {"labels": {"{{ element }}": "b"}}}}]}`,
			`"preconditions": [{"key": %[2]s, "operator": %[3]q, "value": ["a*", 1]}, {"key": "a", "operator": %[3]q, "value": %[2]s}], "mutate": {` + label + `}`,
			`"context": [{"name": "v", "variable": {"jmesPath": %[1]s, "default": ""}}], "preconditions": [{"key": "{{ v }}", "operator": %[3]q, "value": %[2]s}], "mutate": {` + label + `}`,
		} {
			filled := fmt.Sprintf(body, bare, braced, operators[int(operator)%len(operators)], operation)
			expectRulesOrRefusal(t, clusterPolicyOf(`{"name": "r", "match": {"resources": {"kinds": ["Pod"]}}, `+filled+`}`))
		}
	})
}

// FuzzClusterPolicy changes whole rules, with their anchors, pointers and kinds.
func FuzzClusterPolicy(f *testing.F) {
	for _, rule := range []string{
		`{"match": {"any": [{"resources": {"kinds": ["apps/v1/Deployment", "*"], "names": ["a?"]}}]}, "exclude": {"subjects": [{"kind": "Group", "name": "a"}]},
			"mutate": {"patchStrategicMerge": {"metadata": {"labels": {"+(a)": "b", "(c)": "!d | e*"}}}}}`,
		`{"match": {"resources": {"kinds": ["Pod"]}}, "mutate": {"patchStrategicMerge": {"spec": {"volumes": [{"<(emptyDir)": {}}, {"name": "a", "$patch": "delete"}],
			"containers": [{"(name)": "*", "env": [{"(name)": "A", "value": null}], "resources": {"limits": {"(cpu)": ">1"}}}]}}}}`,
		`{"match": {"resources": {"kinds": ["Pod"]}}, "mutate": {"foreach": [{"list": "request.object.spec.containers", "foreach": [{"list": "element.args",
			"patchesJson6902": "- {op: replace, path: '/spec/containers/{{elementIndex0}}/args/{{elementIndex1}}', value: a}\n- {op: move, from: /spec/hostname, path: /spec/subdomain}"}]}]}}`,
		`{"match": {"resources": {"kinds": ["a.io/v1/B"]}}, "context": [{"name": "n", "apiCall": {"urlPath": "/api/v1/namespaces/a/configmaps/b", "jmesPath": "data.c"}}],
			"mutate": {"targets": [{"apiVersion": "a.io/v1", "kind": "B"}], "patchesJson6902": "- {op: add, path: /spec/a/0/b/-, value: '{{n}}'}"}}`,
	} {
		f.Add(rule)
	}
	f.Fuzz(func(t *testing.T, rule string) { expectRulesOrRefusal(t, clusterPolicyOf(rule)) })
}

func TestImportStopsWhenItsContextEnds(t *testing.T) {
	input := NewInput()
	if err := input.Add("policy.yaml", []byte(clusterPolicyOf(labelRule("{{ undefined }}")))); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Import(ctx, input, Options{Catalog: kubeschema.NewCatalog()}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}
