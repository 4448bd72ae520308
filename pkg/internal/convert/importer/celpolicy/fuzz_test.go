package celpolicy_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/test/helpers/celcase"
)

// FuzzExpressions requires rules or a refusal, and never a panic, whatever a policy's expressions are.
func FuzzExpressions(f *testing.F) {
	for seed := range uint64(20) {
		p := drawer{rand.New(rand.NewPCG(seed, 1))}.policy()
		f.Add(p.condition, p.variable, p.mutations[0])
	}
	for _, odd := range []string{
		"", "1", "Object{}", "[JSONPatch{}]", "[JSONPatch{op: 'add', path: '', value: 1}]", "[JSONPatch{op: 'remove', path: '/'}]",
		"[JSONPatch{op: 'move', path: '/spec/a', from: 1}]", "[JSONPatch{op: 'test', path: 'a'}]", "[?optional.of(JSONPatch{})]",
		"has(object)", "object.map(1, 2)", "variables", "variables.v.v", "variables.?v.orValue(1)", "variables.w.?a.?b",
		"Object{spec: [], metadata: {1: 2}}", "Object{spec: Object.spec{containers: [1]}}",
		"resource.Get('', '', '', '')", "image(1).tag()", "object.spec.containers[-1].name", "cel.bind(object, 1, object)", "object[?0]", "b'a' + 1u",
	} {
		f.Add("true", "1", odd)
		f.Add(odd, odd, "Object{spec: Object.spec{hostname: variables.v}}")
	}
	known := kubeschema.NewCatalog()
	f.Fuzz(func(t *testing.T, condition, variable, mutation string) {
		native := randomPolicy{condition: condition, variable: variable, mutations: []string{mutation}}.text()
		kyverno := strings.NewReplacer("admissionregistration.k8s.io", "policies.kyverno.io", celcase.Native+`"`, `MutatingPolicy"`).Replace(native)
		for _, policy := range []string{native, kyverno} {
			if rules, refusal := convert(t, policy, known); rules == "" && refusal == "" {
				t.Error("there are no rules, and no refusal")
			}
		}
	})
}

func TestShortPoliciesThatWouldTakeForEver(t *testing.T) {
	const add = "JSONPatch{op: 'add', path: '/spec/hostname', value: 'a'}"
	repeat := func(count int, format, separator string) string {
		parts := make([]string, count)
		for i := range parts {
			parts[i] = strings.ReplaceAll(format, "#", fmt.Sprint(i))
		}
		return strings.Join(parts, separator)
	}
	for name, mutation := range map[string]string{
		"a value that doubles": "['a']" + repeat(60, ".map(x, object.metadata.name + x + x)", "") + ".map(x, JSONPatch{op: 'add', path: '/spec/hostname', value: x})",
		"a text that doubles":  "['a']" + repeat(60, ".map(x, x + x)", "") + ".map(x, JSONPatch{op: 'add', path: '/spec/hostname', value: x})",
		"a list that doubles":  "[1]" + repeat(40, ".map(x, [x, x]).flatten()", "") + ".map(x, " + add + ")",
		"a path with many choices": "[JSONPatch{op: 'add', value: 'a', path: '/metadata/labels/' + " +
			repeat(40, "(has(object.metadata.labels.k#) ? 'a' : 'b')", " + ") + "}]",
		"a condition with many cases": repeat(150, "(has(object.metadata.labels.a#) || object.metadata.labels.b# == object.metadata.name)", " && ") + " ? [" + add + "] : []",
		"many edits":                  "[" + repeat(190, "JSONPatch{op: 'add', path: '/metadata/labels/k#', value: object.metadata.labels.k1#}", ", ") + "]",
		"deep negations":              repeat(60, "!(has(object.metadata.labels.a#) && ", "") + "true" + strings.Repeat(")", 60) + " ? [" + add + "] : []",
	} {
		t.Run(name, func(t *testing.T) {
			start := time.Now()
			_, refusal := convert(t, randomPolicy{condition: "true", variable: "1", mutations: []string{mutation}}.text(), kubeschema.NewCatalog())
			t.Log(refusal)
			if took := time.Since(start); took > 30*time.Second {
				t.Errorf("it took %v", took)
			}
		})
	}
}

func TestVariablesThatDouble(t *testing.T) {
	variables := []any{map[string]any{"name": "v0", "expression": "object.metadata.name"}}
	for i := range 60 {
		variables = append(variables, map[string]any{"name": fmt.Sprint("v", i+1), "expression": fmt.Sprintf("variables.v%d + variables.v%[1]d", i)})
	}
	policy := randomPolicy{condition: "true", variable: "1", mutations: []string{"Object{spec: Object.spec{hostname: variables.v60}}"}}.text()
	policy = strings.Replace(policy, `[{"expression":"1","name":"v"}]`, string(marshal(t, variables)), 1)
	if _, refusal := convert(t, policy, kubeschema.NewCatalog()); !strings.Contains(refusal, "too large") {
		t.Errorf("the refusal is %q", refusal)
	}
}
