package engine

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/kubegraft/kubegraft/test/helpers/property"
)

// fleetSteps are what the rules of TestEachTemplateInAListFaresAsOneAlone may do.
var fleetSteps = []string{
	`{target: Pod, default: {spec: {hostname: a}}}`,
	`{target: Pod, default: {spec: {hostname: b, initContainers: [{name: proxy, image: proxy}]}}}`,
	`{target: Containers, set: {image: {$cel: "images.mirror(self.image, 'mirror.example')"}}}`,
	`{target: Containers, default: {resources: {limits: {memory: 1Gi}}, env: [{name: TZ, value: UTC}]}}`,
	`{target: Pod, remove: [spec.subdomain]}`,
	`{target: Pod, when: "size(pod.spec.containers[0].image) > 4", set: {metadata: {labels: {long: image}}}}`,
}

// A group is an item of a list, and its twin: an object of its own that has the same template, and gets the same writes.
type group struct {
	id       string
	replicas int
	// manifest is the user's template. stored is the twin's, or nil before the first write.
	manifest, stored any
}

func drawTemplate(t *rapid.T) any {
	container := object{"name": "app", "image": rapid.SampledFrom([]string{"ray", "nginx"}).Draw(t, "image")}
	template := object{"spec": object{"containers": list{container}}}
	switch rapid.IntRange(0, 3).Draw(t, "variant") {
	case 0:
		container["resources"] = object{"requests": object{"memory": "2Gi"}}
	case 1:
		template["spec"].(object)["subdomain"] = "own"
	}
	return template
}

func TestEachTemplateInAListFaresAsOneAlone(t *testing.T) {
	property.Check(t, 100, func(t *rapid.T) {
		// An item has a name in the one field, and only contents in the other.
		idField := rapid.SampledFrom([]string{"groupName", "zone"}).Draw(t, "idField")
		var groups []*group
		var stored []byte
		for write := range 6 {
			var inList, alone string
			for i, step := range rapid.SliceOfN(rapid.SampledFrom(fleetSteps), 0, 3).Draw(t, "steps") {
				spec := "match: {kinds: [example.com/Fleet]}, steps: [" + step + "]"
				alone += ruleText(fmt.Sprint("r", i), spec)
				inList += ruleText(fmt.Sprint("r", i), spec+", podTemplatePath: 'spec.groups[*].template'")
			}
			groups = changeGroups(t, groups, fmt.Sprint("g", write))

			var sent, want list
			for _, g := range groups {
				// A patch leaves a template as it is stored, with its record.
				template := g.manifest
				if g.stored != nil && g.manifest == nil {
					template = g.stored
				}
				var storedTwin []byte
				if g.stored != nil {
					storedTwin = fleetWith(t, "template", g.stored)
				}
				g.stored = specOf(t, writeFleet(t, alone, fleetWith(t, "template", template), storedTwin))["template"]
				sent = append(sent, object{idField: g.id, "replicas": g.replicas, "template": template})
				want = append(want, object{idField: g.id, "replicas": g.replicas, "template": g.stored})
			}
			stored = writeFleet(t, inList, fleetWith(t, "groups", sent), stored)
			if diff := cmp.Diff(decode(t, encode(t, want)), specOf(t, stored)["groups"]); diff != "" {
				t.Fatalf("write %d (-alone +in the list):\n%s", write, diff)
			}
		}
	})
}

// changeGroups makes one change to the groups, and then scales and shuffles them all.
func changeGroups(t *rapid.T, groups []*group, newID string) []*group {
	chosen := rapid.IntRange(0, max(len(groups)-1, 0)).Draw(t, "chosen")
	switch change := rapid.SampledFrom([]string{"add", "remove", "edit", "patch"}).Draw(t, "change"); {
	case change == "add" || len(groups) < 2:
		groups = append(groups, &group{id: newID, manifest: drawTemplate(t)})
	case change == "remove":
		groups = slices.Delete(groups, chosen, chosen+1)
	case change == "edit":
		groups[chosen].manifest = drawTemplate(t)
	default:
		groups[chosen].manifest = nil
	}
	for _, g := range groups {
		g.replicas = rapid.IntRange(1, 2).Draw(t, "replicas")
	}
	return rapid.Permutation(groups).Draw(t, "order")
}

func fleetWith(t testingT, key string, value any) []byte {
	return encode(t, object{"apiVersion": "example.com/v1", "kind": "Fleet", "metadata": object{"name": "web"}, "spec": object{key: value}})
}

func specOf(t testingT, fleet []byte) object { return decode(t, fleet).(object)["spec"].(object) }

// writeFleet returns what is stored after a write, as a replace makes it: only the stored object has a UID.
func writeFleet(t testingT, rules string, sent, stored []byte) []byte {
	compiled, err := Compile(nil)
	if rules != "" {
		compiled, err = Parse("rules.yaml", []byte(rules))
	}
	check(t, err)
	if stored != nil {
		stored = changes{"/metadata/uid": []byte(`"1"`)}.on(t, stored)
	}
	result := mutate(t, New(compiled, Options{}), newRequest(t, sent, stored))
	if result.Warnings != nil {
		t.Fatalf("warnings: %q", result.Warnings)
	}
	return replayAsAPIServer(t, sent, result)
}

// BenchmarkTemplates measures each sort of write of an object with n templates, all of which two rules edit.
func BenchmarkTemplates(b *testing.B) {
	const forWorkers = `match: {kinds: [example.com/Fleet], when: "!has(pod.spec.nodeName)"}, podTemplatePath: 'spec.groups[*].template', `
	engine := engineFor(b, []byte(
		ruleText("mirror", forWorkers+`steps: [{target: Containers, set: {image: mirror/app}}]`)+
			ruleText("limit", forWorkers+`steps: [{target: Containers, default: {resources: {limits: {cpu: 1, memory: 1Gi}}}}]`)))
	for _, idField := range []string{"name", "zone"} {
		for _, n := range []int{10, 100, 1000} {
			var groups list
			for i := range n {
				// The default memory limit stands back in every other template.
				container := object{"name": "app", "image": "app", "resources": object{"requests": object{"memory": fmt.Sprint(1+i%2, "Gi")}}}
				groups = append(groups, object{idField: fmt.Sprint("g", i), "template": object{"spec": object{"containers": list{container}}}})
			}
			manifest := fleetWith(b, "groups", groups)
			stored := mutate(b, engine, newRequest(b, manifest, nil)).Object
			slices.Reverse(groups)

			for _, write := range []struct {
				name         string
				sent, stored []byte
			}{
				{"create", manifest, nil},
				{"scale", stored, stored},
				{"reordered manifest", fleetWith(b, "groups", groups), stored},
			} {
				b.Run(fmt.Sprintf("%s/by %s/n=%d", write.name, idField, n), func(b *testing.B) {
					request := newRequest(b, write.sent, write.stored)
					for b.Loop() {
						mutate(b, engine, request)
					}
				})
			}
		}
	}
}
