package engine

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkRulesOnOneList measures a write in which each of n rules adds a variable to one container.
func BenchmarkRulesOnOneList(b *testing.B) {
	container := object{"name": "app", "image": "app", "env": list{object{"name": "OWN", "value": "v"}}}
	manifest := encode(b, object{
		"apiVersion": "apps/v1", "kind": "Deployment", "metadata": object{"name": "web"},
		"spec": object{"template": object{"spec": object{"containers": list{container}}}},
	})
	for _, position := range []string{"Last", "First"} {
		for _, n := range []int{100, 1000} {
			var rules strings.Builder
			for i := range n {
				step := fmt.Sprintf("{target: Containers, position: %s, default: {env: [{name: NEW_%d, value: v}]}}", position, i)
				rules.WriteString(ruleText(fmt.Sprint("env-", i), "match: {kinds: [Deployment]}, steps: ["+step+"]"))
			}
			engine := engineFor(b, []byte(rules.String()))
			stored := mutate(b, engine, newRequest(b, manifest, nil)).Object
			for _, write := range []struct {
				name         string
				sent, stored []byte
			}{
				{"create", manifest, nil},
				{"scale", stored, stored},
				{"same manifest", manifest, stored},
			} {
				b.Run(fmt.Sprintf("%s/%s/n=%d", position, write.name, n), func(b *testing.B) {
					b.ReportAllocs()
					request := newRequest(b, write.sent, write.stored)
					for b.Loop() {
						mutate(b, engine, request)
					}
				})
			}
		}
	}
}
