package engine

import (
	"bytes"
	"fmt"
	"testing"
)

// BenchmarkRecord measures each sort of write of a Deployment with n containers, all of which two rules edit.
func BenchmarkRecord(b *testing.B) {
	engine := engineFor(b, []byte(
		ruleText("mirror", `match: {kinds: [Deployment]}, steps: [{target: Containers, set: {image: mirror/app}}]`)+
			ruleText("proxy", `match: {kinds: [Deployment]}, steps: [{target: Containers, default: {env: [{name: PROXY, value: p}]}}]`)))
	for _, n := range []int{10, 100, 1000} {
		var containers list
		for i := range n {
			containers = append(containers, object{"name": fmt.Sprint("c", i), "image": "app"})
		}
		manifest := encode(b, object{
			"apiVersion": "apps/v1", "kind": "Deployment", "metadata": object{"name": "web"},
			"spec": object{"template": object{"spec": object{"hostname": "before", "containers": containers}}},
		})
		stored := mutate(b, engine, newRequest(b, manifest, nil)).Object
		changed := func(object []byte) []byte { return bytes.Replace(object, []byte("before"), []byte("after"), 1) }

		for _, write := range []struct {
			name         string
			sent, stored []byte
		}{
			{"create", manifest, nil},
			{"scale", stored, stored},
			{"restart", changed(stored), stored},
			{"same manifest", manifest, stored},
			{"changed manifest", changed(manifest), stored},
		} {
			b.Run(fmt.Sprintf("%s/n=%d", write.name, n), func(b *testing.B) {
				request := newRequest(b, write.sent, write.stored)
				for b.Loop() {
					mutate(b, engine, request)
				}
			})
		}
	}
}
