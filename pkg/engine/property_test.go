package engine

import (
	"bytes"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/test/helpers/property"
)

func engineFor(t testingT, text []byte) *Engine {
	t.Helper()
	rules, err := Parse("rules", text)
	check(t, err)
	return New(rules, Options{})
}

func drawWrapper(t *rapid.T, kinds ...string) func(object) object {
	return wrappers[rapid.SampledFrom(kinds).Draw(t, "kind")]
}

// Comparing whole objects also shows that nothing else changes.
func TestResultIsTheReferenceMerge(t *testing.T) {
	property.Check(t, 600, func(t *rapid.T) {
		pod, wrap := source{t: t}.pod(), drawWrapper(t, "Pod", "Deployment", "CronJob")
		text, steps := source{t: t}.rules("r")
		engine, sent := engineFor(t, text), encode(t, wrap(pod))

		result := mutate(t, engine, newRequest(t, sent, nil))
		got := replayAsAPIServer(t, sent, result)
		want, settles := referenceSettle(pod, steps).(object)
		if settles != (result.Warnings == nil) {
			t.Fatalf("the reference settles: %t, but the warnings are %q", settles, result.Warnings)
		}
		if !settles {
			return
		}
		if diff := cmp.Diff(withoutRecords(decode(t, encode(t, wrap(want)))), withoutRecords(decode(t, got))); diff != "" {
			t.Fatalf("rules %s\npatch %s (-want +got):\n%s", text, result.Patch, diff)
		}
		if again := mutate(t, engine, newRequest(t, got, nil)); again.Patch != nil {
			t.Fatalf("rules %s\nsent %s\na second call patches again: %s", text, got, again.Patch)
		}
	})
}

func TestUpdateThatKeepsTheTemplateGetsNoPatch(t *testing.T) {
	property.Check(t, 200, func(t *rapid.T) {
		text, _ := source{t: t}.rules("r")
		stored := encode(t, drawWrapper(t, "Deployment", "Job", "CronJob")(source{t: t}.pod()))
		if result := mutate(t, engineFor(t, text), newRequest(t, stored, stored)); result.Patch != nil {
			t.Fatalf("rules %s\npatch %s", text, result.Patch)
		}
	})
}

func TestSendingTheManifestAgainGivesTheStoredObject(t *testing.T) {
	property.Check(t, 300, func(t *rapid.T) {
		text, _ := source{t: t}.rules("r")
		engine, manifest := engineFor(t, text), encode(t, drawWrapper(t, "Pod", "Deployment", "Job")(source{t: t}.pod()))
		stored := replayAsAPIServer(t, manifest, mutate(t, engine, newRequest(t, manifest, nil)))
		expectUpdateGives(t, engine, manifest, stored)
	})
}

// The new rule only adds, and to places that the generated rules leave alone or
// merely fill, so the edits that the stored object has are enough to restore it.
func TestSendingTheManifestAgainSkipsANewerRule(t *testing.T) {
	const newer = `{"apiVersion":"kubegraft.io/v1alpha1","kind":"Mutation","metadata":{"name":"newer"},"spec":{
		"order":1,"match":{"kinds":["Workloads"]},"steps":[
		{"target":"Pod","default":{"spec":{"securityContext":{"fsGroup":1},"volumes":[{"name":"new","emptyDir":{}}]}}},
		{"target":"Containers","position":"First","default":{"workingDir":"/new","env":[{"name":"NEW","value":"1"}]}}]}}`
	property.Check(t, 300, func(t *rapid.T) {
		s := source{t: t, fragment: true}
		older := encode(t, object{
			"apiVersion": "kubegraft.io/v1alpha1", "kind": "Mutation", "metadata": object{"name": "older"},
			"spec": object{"match": object{"kinds": list{"Workloads"}}, "steps": list{
				object{"target": "Pod", s.pick("default", "set")().(string): s.pod()},
				object{"target": "Containers", s.pick("default", "set")().(string): s.container()},
			}},
		})
		manifest := encode(t, drawWrapper(t, "Deployment", "Job")(source{t: t}.pod()))
		stored := replayAsAPIServer(t, manifest, mutate(t, engineFor(t, older), newRequest(t, manifest, nil)))
		expectUpdateGives(t, engineFor(t, slices.Concat(older, []byte(newer))), manifest, stored)
	})
}

func TestSendingTheManifestAgainGivesTheStoredObjectUnderAnyRules(t *testing.T) {
	property.Check(t, 400, func(t *rapid.T) {
		older, _ := source{t: t}.rules("r")
		today, _ := source{t: t}.rules("r")
		manifest := drawManifest(t, "Deployment", "Job", "CronJob")
		stored := replayAsAPIServer(t, manifest, mutate(t, engineFor(t, older), newRequest(t, manifest, nil)))
		expectUpdateGives(t, engineFor(t, today), manifest, encode(t, asStored(decode(t, stored))))
	})
}

// A backup has the edits and their record.
func TestRestoringABackupWithNoRulesGivesTheManifest(t *testing.T) {
	property.Check(t, 400, func(t *rapid.T) {
		older, _ := source{t: t}.rules("r")
		manifest := drawManifest(t, "Pod", "Deployment", "CronJob")
		backup := replayAsAPIServer(t, manifest, mutate(t, engineFor(t, older), newRequest(t, manifest, nil)))
		backup = encode(t, asStored(decode(t, backup)))

		got := replayAsAPIServer(t, backup, mutate(t, engineFor(t, nil), newRequest(t, backup, nil)))
		if bytes.Contains(got, []byte(v1alpha1.EditsAnnotation)) {
			t.Fatalf("with no rules, there is still a record: %s", got)
		}
		if diff := cmp.Diff(withoutRecords(decode(t, manifest)), withoutRecords(asStored(decode(t, got)))); diff != "" {
			t.Fatalf("backup %s\n(-manifest +restored):\n%s", backup, diff)
		}
	})
}

func drawManifest(t *rapid.T, kinds ...string) []byte {
	pod := source{t: t}.pod()
	// An edit without which the object is not valid would rightly stay.
	for _, container := range pod["spec"].(object)["containers"].(list) {
		container.(object)["image"] = "x:1"
	}
	manifest := drawWrapper(t, kinds...)(pod)
	return encode(t, put(asStored(decode(t, encode(t, manifest))), []string{"metadata", "name"}, "web"))
}

// The stored object has no record, as an earlier release left it. The newer rules may overwrite or
// remove anything, but never get to a field first: they run last, and the older ones have finished by then.
func TestSendingTheManifestAgainUndoesLaterRules(t *testing.T) {
	property.Check(t, 300, func(t *rapid.T) {
		older, steps := source{t: t}.rules("a")
		newer, _ := source{t: t}.rules("b")
		pod := asStored(source{t: t}.pod())
		if !cmp.Equal(referencePass(pod, steps), referenceSettle(pod, steps)) {
			t.Skip("the older rules need another pass")
		}
		manifest := encode(t, drawWrapper(t, "Deployment", "Job")(pod.(object)))
		earlierRelease := engineFor(t, older)
		earlierRelease.options.Recording = FollowRecord
		stored := replayAsAPIServer(t, manifest, mutate(t, earlierRelease, newRequest(t, manifest, nil)))
		expectUpdateGives(t, engineFor(t, slices.Concat(older, newer)), manifest, encode(t, asStored(decode(t, stored))))
	})
}

// Whatever rules made the stored object, what the guards let through is final.
func TestGuardedUpdateGetsNoSecondPatch(t *testing.T) {
	property.Check(t, 200, func(t *rapid.T) {
		older, _ := source{t: t}.rules("a")
		newer, _ := source{t: t}.rules("b")
		manifest := encode(t, drawWrapper(t, "Pod", "Deployment", "Job")(source{t: t}.pod()))
		manifest = encode(t, asStored(decode(t, manifest)))
		stored := replayAsAPIServer(t, manifest, mutate(t, engineFor(t, older), newRequest(t, manifest, nil)))
		engine := engineFor(t, slices.Concat(older, newer))
		got := replayAsAPIServer(t, manifest, mutate(t, engine, newRequest(t, manifest, stored)))
		if again := mutate(t, engine, newRequest(t, got, stored)); again.Patch != nil {
			t.Fatalf("rules %s %s\nsent %s\nstored %s\na second call patches again: %s", older, newer, got, stored, again.Patch)
		}
	})
}

func expectUpdateGives(t *rapid.T, engine *Engine, manifest, stored []byte) {
	result := mutate(t, engine, newRequest(t, manifest, stored))
	if diff := cmp.Diff(asStored(decode(t, stored)), asStored(decode(t, replayAsAPIServer(t, manifest, result)))); diff != "" {
		t.Fatalf("manifest %s\npatch %s (-stored +got):\n%s", manifest, result.Patch, diff)
	}
}

// asStored drops what the API server's round trip would, of what these tests generate.
func asStored(value any) any {
	switch value := value.(type) {
	case list:
		for i, item := range value {
			value[i] = asStored(item)
		}
	case object:
		for key, member := range value {
			value[key] = asStored(member)
			if member == nil || cmp.Equal(member, list{}) || key == "hostNetwork" && member == false || key == "annotations" && len(member.(object)) == 0 {
				delete(value, key)
			}
		}
	}
	return value
}
