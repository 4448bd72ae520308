package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/kubegraft/kubegraft/test/helpers/property"
)

// troubles are steps that make a rule fail, each in another way or at another time.
var troubles = []string{
	// An expression fails.
	`{when: "object.metadata.labels.absent == ''", set: {metadata: {labels: {a: b}}}}`,
	// It stalls.
	`{` + takes(time.Hour) + `}`,
	// It fails or stalls in the second pass, after the others have seen its edits.
	`{when: "has(object.metadata.labels.seen) && object.metadata.labels.absent == ''", set: {metadata: {labels: {a: b}}}},
	 {set: {metadata: {labels: {seen: "yes"}}}}`,
	`{when: "has(object.metadata.labels.seen)", ` + takes(time.Hour) + `},
	 {set: {metadata: {labels: {seen: "yes"}}}}`,
	// It goes over a cost limit.
	`{when: "'` + strings.Repeat("x", 10000) + `'.matches(object.metadata.labels.app + '` + strings.Repeat("y", 5000) + `')", set: {metadata: {labels: {a: b}}}}`,
	// It does not settle.
	`{set: {metadata: {labels: {seen: {$cel: "object.metadata.labels.?seen.orValue('') + 'x'"}}}}}`,
	// Its result is not valid.
	`{target: Containers, set: {volumeMounts: [{name: absent, mountPath: /absent}]}}, {set: {metadata: {labels: {seen: "yes"}}}}`,
}

// bystanders are rules that are sound alone, and that a troubled rule's edits affect.
var bystanders = []string{
	`match: {kinds: [Pod, Workloads]}, steps: [{set: {metadata: {labels: {copy: {$cel: "object.metadata.labels.?seen.orValue('none')"}}}}}]`,
	`match: {kinds: [Pod, Workloads], objectSelector: {matchLabels: {seen: "yes"}}}, steps: [{set: {metadata: {labels: {selected: "yes"}}}}]`,
	`onError: Deny, match: {kinds: [Pod, Workloads]}, steps: [{set: {metadata: {labels: {ratio: {$cel: "string(1 / (has(object.metadata.labels.seen) ? 0 : 1))"}}}}}]`,
	`match: {kinds: [Pod, Workloads]}, steps: [{target: Containers, default: {volumeMounts: [{name: a, mountPath: /absent/a}]}}]`,
	`match: {kinds: [Pod, Workloads]}, steps: [{` + takes(20*time.Millisecond) + `}, {set: {metadata: {labels: {slow: "yes"}}}}]`,
}

func TestRuleThatFailsOrStallsChangesNothingForTheOthers(t *testing.T) {
	property.Check(t, 500, func(t *rapid.T) {
		s := source{t: t}
		order := func() string { return fmt.Sprintf("order: %d, ", rapid.IntRange(-1, 1).Draw(t, "order")) }
		var sound, troubled string
		for i := range rapid.IntRange(1, 3).Draw(t, "sound rules") {
			sound += ruleText(fmt.Sprint("sound", i), order()+`match: {kinds: [Pod, Workloads]}, steps: [`+string(encode(t, s.step().spec))+`]`)
		}
		for i, spec := range bystanders {
			if s.chance(2) {
				sound += ruleText(fmt.Sprint("bystander", i), order()+spec)
			}
		}
		for i := range rapid.IntRange(1, 2).Draw(t, "troubled rules") {
			// Each has a label of its own, so that it is in trouble whatever the other does.
			trouble := rapid.SampledFrom(troubles).Draw(t, "trouble")
			if i > 0 {
				trouble = strings.ReplaceAll(trouble, "seen", "noticed")
			}
			troubled += ruleText(fmt.Sprint("troubled", i), fmt.Sprintf("%smode: %s, match: {kinds: [Pod, Workloads]}, steps: [%s, %s]",
				order(), s.pick("Enforce", "Enforce", "Audit")(), encode(t, s.step().spec), trouble))
		}
		sent := encode(t, drawWrapper(t, "Pod", "Deployment")(s.pod()))
		sent = changes{"/metadata/labels/app": []byte(`"web"`)}.on(t, sent)

		rapid.SyncTest(t, func(t *rapid.T) {
			want, got := mutateInTime(t, slowEngine(t, sound), sent), mutateInTime(t, slowEngine(t, sound+troubled), sent)
			isTroubled := func(trace RuleTrace) bool { return strings.HasPrefix(trace.Rule, "troubled") }
			if slices.ContainsFunc(got.Trace, func(trace RuleTrace) bool { return isTroubled(trace) && trace.Outcome == Applied }) {
				t.Fatalf("rules %s%s\na troubled rule was applied: %+v", sound, troubled, got.Trace)
			}
			got.Trace = slices.DeleteFunc(got.Trace, isTroubled)
			got.Warnings = slices.DeleteFunc(got.Warnings, func(warning string) bool { return strings.Contains(warning, `"troubled`) })
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
				t.Fatalf("rules %s%s\nobject %s (-alone +with the troubled rules):\n%s", sound, troubled, sent, diff)
			}
		})
	})
}
