package kubeschema

import (
	"encoding/json"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func describeDefault(field *Field) string {
	if !field.Defaulted {
		return "none"
	}
	text := "varies"
	if field.Default != nil {
		text = string(field.Default.JSON())
	}
	if field.Conditional {
		text += ", sometimes"
	}
	return text
}

func TestDefaultsByKind(t *testing.T) {
	custom := widgetType(t, `{size: {type: integer, default: 3}, template: {type: object, properties: {spec: {type: object, properties: {
      containers: {type: array, items: {type: object}}, dnsPolicy: {type: string}, restartPolicy: {type: string, default: Never}}}}}}`)
	pod := NewCatalog().Kind(PodKind)
	tests := []struct {
		root       *Type
		path, want string
	}{
		{builtinType(t, "Job"), "spec.parallelism", "1"},
		{builtinType(t, "Job"), "spec.backoffLimit", "varies"},
		{builtinType(t, "CronJob"), "spec.jobTemplate.spec.backoffLimit", "none"},
		{builtinType(t, "Pod"), "spec.enableServiceLinks", "true"},
		{pod.PodType(pod.Versions[0]), "spec.enableServiceLinks", "true"},
		{builtinType(t, "Pod"), "spec.serviceAccountName", `"default"`},
		{builtinType(t, "Pod"), "spec.priority", "varies"},
		{builtinType(t, "Pod"), "spec.priorityClassName", "none"},
		{builtinType(t, "Deployment"), "spec.template.spec.enableServiceLinks", "none"},
		{builtinType(t, "Deployment"), "spec.template.spec.serviceAccountName", "none"},
		{builtinType(t, "Deployment"), "spec.template.spec.volumes.emptyDir", "{}, sometimes"},
		{builtinType(t, "Service"), "spec.externalTrafficPolicy", `"Cluster", sometimes`},
		{custom, "spec.size", "3"},
		{custom, "spec.template.spec.restartPolicy", `"Never"`},
		{custom, "spec.template.spec.dnsPolicy", "none"},
	}
	for _, test := range tests {
		t.Run(test.root.Name+" "+test.path, func(t *testing.T) {
			last := strings.LastIndex(test.path, ".")
			holder := typeAt(test.root, test.path[:last])
			if holder.Shape == List {
				holder = holder.Elem
			}
			if got := describeDefault(holder.Fields[test.path[last+1:]]); got != test.want {
				t.Errorf("default = %s, want %s", got, test.want)
			}
		})
	}
}

func TestSame(t *testing.T) {
	pod := builtinType(t, "Pod").Child("spec")
	template := builtinType(t, "Deployment").Child("spec", "template", "spec")
	custom := NewCatalog().Kind(widget).Versions[0].Type.Child("spec", "template", "spec")
	const limits = "{containers: [{resources: {limits: {cpu: 1}}}]}"
	const limitsAndRequests = "{containers: [{resources: {limits: {cpu: 1}, requests: {cpu: 1}}}]}"
	tests := []struct {
		name          string
		spec          *Type
		value, stored string
		want          bool
	}{
		{"a resource is rounded up", template, "{overhead: {cpu: 100u}}", "{overhead: {cpu: 1m}}", true},
		{"but only to a thousandth", template, "{overhead: {cpu: 1100u}}", "{overhead: {cpu: 1m}}", false},
		{"and not in a custom kind", custom, "{overhead: {cpu: 100u}}", "{overhead: {cpu: 1m}}", false},
		{"a volume with no source", template, "{volumes: [{name: a}]}", "{volumes: [{name: a, emptyDir: {}}]}", true},
		{"an emptyDir of the user's own", template, "{volumes: [{name: a}]}", "{volumes: [{name: a, emptyDir: {medium: Memory}}]}", false},
		{"a required scalar", template, "{securityContext: {sysctls: [{name: a}]}}", `{securityContext: {sysctls: [{name: a, value: ""}]}}`, true},
		{"a pointer that is zero", template, "{}", "{hostUsers: false}", false},
		{"a Pod's requests", pod, limits, limitsAndRequests, true},
		{"a template's requests", template, limits, limitsAndRequests, false},
		{"a Pod's own requests", pod, "{containers: [{}]}", "{containers: [{resources: {requests: {cpu: 1}}}]}", false},
	}
	parse := func(text string) *jsontree.Node {
		var value any
		testenv.Must(t, yaml.Unmarshal([]byte(text), &value))
		return treeOf(t, value)
	}
	for _, test := range tests {
		if got := test.spec.Same(parse(test.value), parse(test.stored)); got != test.want {
			t.Errorf("%s: Same(%s, %s) = %v", test.name, test.value, test.stored, got)
		}
	}
}

func treeOf(t *testing.T, value any) *jsontree.Node {
	t.Helper()
	text, err := json.Marshal(value)
	testenv.Must(t, err)
	tree, err := jsontree.Parse(text)
	testenv.Must(t, err)
	return tree
}
