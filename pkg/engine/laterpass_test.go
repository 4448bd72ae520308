package engine

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
)

func TestLaterPass(t *testing.T) {
	pod := []byte(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": {"hostname": "web", "containers": [{"name": "app", "image": "web:1"}]}}`)
	for name, test := range map[string]struct {
		steps string
		want  *LaterPass
	}{
		"one pass is enough": {steps: `{set: {spec: {hostname: shop}}}`},
		"a step reads a later one's field": {
			steps: `{when: "has(object.spec.subdomain)", set: {metadata: {labels: {a: b}}}}, {set: {spec: {subdomain: shop}}}`,
			want:  &LaterPass{Rule: "a", Path: "metadata.labels.a"},
		},
		"a value grows": {
			steps: `{set: {spec: {hostname: {$cel: "'x' + object.spec.hostname"}}}}`,
			want:  &LaterPass{Rule: "a", Path: "spec.hostname", NeverSettles: true},
		},
		"a rule reads what it has removed": {
			steps: `{when: "object.spec.hostname == 'web'", remove: [spec.hostname]}`,
			want:  &LaterPass{Rule: "a", Failure: "no such key: hostname, in `object.spec.hostname == 'web'`; test for it with has(), or read it with .?"},
		},
		"a rule fails in every pass": {steps: `{when: "object.spec.subdomain == 'web'", remove: [spec.hostname]}`},
	} {
		t.Run(name, func(t *testing.T) {
			rules := (*Rules)(ruletest.Compile(t, "match: {kinds: [Pod]}, steps: ["+test.steps+"]"))
			explained := mutate(t, New(rules, Options{Explain: true}), newRequest(t, pod, nil))
			if diff := cmp.Diff(test.want, explained.LaterPass); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if plain := mutate(t, New(rules, Options{}), newRequest(t, pod, nil)); plain.LaterPass != nil {
				t.Errorf("without Explain, got %+v", plain.LaterPass)
			}
		})
	}
}
