package lint

import (
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
)

func TestTemplatesInAList(t *testing.T) {
	at := func(path, step string) string {
		return spec("kinds: [example.com/Fleet]", step) + ", podTemplatePath: '" + path + "'"
	}
	const (
		workers = "spec.groups[*].template"
		hostA   = "target: Pod, set: {spec: {hostname: a}}"
		hostB   = "target: Pod, set: {spec: {hostname: b}}"
	)
	tests := map[string]struct {
		rules []string
		want  string
	}{
		"a default":                 {[]string{at(workers, "target: Containers, default: {env: [{name: A, value: a}]}")}, ""},
		"an overwrite":              {[]string{at(workers, hostA)}, "can overwrite a user's value in a pod template"},
		"a set of what is absent":   {[]string{at(workers, "when: '!has(pod.spec.hostname)', "+hostA)}, ""},
		"a set of the list's items": {[]string{at(workers, "set: {spec: {groups: [{name: a}]}}")}, "have no identity"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { expect(t, Check(ruletest.Compile(t, test.rules...)), test.want) })
	}
	t.Run("two rules on the same templates", func(t *testing.T) {
		expect(t, check(t, at(workers, hostA), at(workers, hostB)), "where both match")
	})
	t.Run("two rules on different ones", func(t *testing.T) {
		expect(t, check(t, at("spec.head", hostA), at(workers, hostB)), "")
	})
}
