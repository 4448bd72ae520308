package engine

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/kubegraft/kubegraft/test/property"
)

// These tests run on the fake clock of testing/synctest, where only a lookup takes time.
const timeout = 5 * time.Second

// slowLookups answer after a delay, unless the context ends first.
type slowLookups struct{ delay time.Duration }

var stalledLookups = slowLookups{time.Hour}

func (s slowLookups) wait(ctx context.Context) error {
	select {
	case <-time.After(s.delay):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s slowLookups) Metadata(ctx context.Context, _ string) (*metav1.ObjectMeta, error) {
	return &metav1.ObjectMeta{}, s.wait(ctx)
}

func (s slowLookups) Selector(ctx context.Context, _ string, _ metav1.OwnerReference) (*metav1.LabelSelector, error) {
	return nil, s.wait(ctx)
}

// mutateInTime runs rules on a new object with a deadline, which the answer must beat.
func mutateInTime(t testingT, lookups slowLookups, rules string, object []byte) Result {
	t.Helper()
	engine := engineFor(t, []byte(rules))
	engine.options.Namespaces, engine.options.Owners = lookups, lookups
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	start := time.Now()
	result, err := engine.Mutate(ctx, newRequest(t, object, nil))
	if took := time.Since(start); err != nil || result.Fault != nil || took > timeout*3/4 {
		t.Fatalf("after %v: error %v, fault %+v", took, err, result.Fault)
	}
	return result
}

func traceOf(result Result, rule string) RuleTrace {
	if i := slices.IndexFunc(result.Trace, func(trace RuleTrace) bool { return trace.Rule == rule }); i >= 0 {
		return result.Trace[i]
	}
	return RuleTrace{}
}

func expectOutcomes(t *testing.T, result Result, want map[string]Outcome) {
	t.Helper()
	for rule, outcome := range want {
		if got := traceOf(result, rule); got.Outcome != outcome {
			t.Errorf("rule %s: got %+v, want it %s", rule, got, outcome)
		}
	}
}

const (
	stallingStep = `{when: "namespaceObject.metadata.name != ''", set: {metadata: {labels: {slow: "yes"}}}}`
	stallingSpec = "match: {kinds: [Pod]}, steps: [" + stallingStep + "]"
	quickSpec    = "match: {kinds: [Pod]}, " + labelStep
)

func TestRuleOutOfTimeFailsAsItsOnErrorSays(t *testing.T) {
	for spec, denies := range map[string]bool{"onError: Warn": false, "onError: Deny": true, "onError: Deny, mode: Audit": false} {
		synctest.Test(t, func(t *testing.T) {
			rules := ruleText("a", "onError: Deny, "+quickSpec) + ruleText("b", spec+", "+stallingSpec)
			result := mutateInTime(t, stalledLookups, rules, []byte(somePod))
			if (result.Denial != "") != denies || (result.Patch == nil) != denies {
				t.Errorf("%s: got %+v, want a denial: %t", spec, result, denies)
			}
			if slow := traceOf(result, "b"); slow.Outcome != Failed || !strings.Contains(slow.Cause, "its share of the request's time") {
				t.Errorf("%s: got %+v", spec, slow)
			}
		})
	}
}

func TestManyStalledRulesLeaveTheLastItsShare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rules := ruleText("z", "onError: Deny, "+quickSpec)
		for i := range 200 {
			rules += ruleText(fmt.Sprint("slow", i), stallingSpec)
		}
		expectOutcomes(t, mutateInTime(t, stalledLookups, rules, []byte(somePod)), map[string]Outcome{"slow199": Failed, "z": Applied})
	})
}

func TestRuleCanUseTimeThatOthersDoNotNeed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rules := ruleText("a", stallingSpec)
		for i := range 200 {
			rules += ruleText(fmt.Sprint("quick", i), quickSpec)
		}
		expectOutcomes(t, mutateInTime(t, slowLookups{timeout / 8}, rules, []byte(somePod)), map[string]Outcome{"a": Applied})
	})
}

func TestStalledOwnerLookupFailsNoRule(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		owned := changes{"/metadata/ownerReferences": []byte(`[{"apiVersion":"apps/v1","kind":"ReplicaSet","name":"web","uid":"1","controller":true}]`)}
		result := mutateInTime(t, stalledLookups, ruleText("a", "onError: Deny, "+quickSpec), owned.on(t, []byte(somePod)))
		expectOutcomes(t, result, map[string]Outcome{"a": Applied})
	})
}

// podWith returns a pod whose container has n items in each of some lists. In an item, # stands for its number.
func podWith(n int, env, mount, volume string) []byte {
	repeat := func(item string) string {
		var items []string
		for i := 0; i < n && item != ""; i++ {
			items = append(items, strings.ReplaceAll(item, "#", fmt.Sprint(i)))
		}
		return "[" + strings.Join(items, ",") + "]"
	}
	return fmt.Appendf(nil, `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"web"},"spec":{
		"containers":[{"name":"app","image":"app","env":%s,"volumeMounts":%s}],"volumes":%s}}`, repeat(env), repeat(mount), repeat(volume))
}

const threeLoops = `self.env.all(a, self.env.all(b, self.env.all(c, a.name + b.name != c.name)))`

func TestCostlyRuleFailsAlone(t *testing.T) {
	cheap := ruleText("a", `onError: Deny, match: {kinds: [Pod], when: "has(object.metadata.name)"}, `+labelStep)
	// Each evaluation is within its own limit, and together they are over the rule's.
	manyTargets := `each: env, when: "!pod.spec.containers[0].env[0].value.matches('` + strings.Repeat("y", 1000) + `')", set: {value: x}`
	pod := podWith(60, `{"name":"V#","value":"`+strings.Repeat("x", 10000)+`"}`, "", "")
	for name, costly := range map[string]string{
		"an Audit rule with three loops": `mode: Audit, steps: [{target: Containers, when: "` + threeLoops + `", set: {tty: true}}]`,
		"a rule with three loops":        `steps: [{target: Containers, when: "` + threeLoops + `", set: {tty: true}}]`,
		"a rule with many targets":       `steps: [{target: Containers, ` + manyTargets + `}]`,
	} {
		t.Run(name, func(t *testing.T) {
			result := mutate(t, engineFor(t, []byte(cheap+ruleText("b", "match: {kinds: [Pod]}, "+costly))), newRequest(t, pod, nil))
			expectOutcomes(t, result, map[string]Outcome{"a": Applied, "b": Failed})
			if cause := traceOf(result, "b").Cause; result.Patch == nil || !strings.Contains(cause, "over the CEL cost limit") {
				t.Errorf("got the patch %s and the cause %q", result.Patch, cause)
			}
		})
	}
}

func TestRuleThatBloatsTheObjectFailsAlone(t *testing.T) {
	bloats := `match: {kinds: [Pod]}, steps: [{target: Containers, each: env, set: {value: ` + strings.Repeat("x", 4000) + `}}]`
	for _, mode := range []string{"Enforce", "Audit"} {
		engine := engineFor(t, []byte(ruleText("a", "mode: "+mode+", "+bloats)+ruleText("b", "onError: Deny, "+quickSpec)))
		result := mutate(t, engine, newRequest(t, podWith(1000, `{"name":"V#"}`, "", ""), nil))
		expectOutcomes(t, result, map[string]Outcome{"a": Failed, "b": Applied})
		if cause := traceOf(result, "a").Cause; !strings.Contains(cause, "more than 3 MiB") {
			t.Errorf("%s: got the cause %q", mode, cause)
		}
	}
}

func TestHostPathIsDroppedFromAThousandVolumes(t *testing.T) {
	sample, err := os.ReadFile("../../config/samples/drop-host-path/rule.yaml")
	check(t, err)
	want := podWith(1000, "", `{"name":"v#","mountPath":"/#"}`, `{"name":"v#","emptyDir":{}}`)
	sent := strings.Replace(string(want), `"volumes":[`, `"volumes":[{"name":"node","hostPath":{"path":"/"}},`, 1)
	sent = strings.Replace(sent, `"volumeMounts":[`, `"volumeMounts":[{"name":"node","mountPath":"/node"},`, 1)

	result := mutate(t, engineFor(t, sample), newRequest(t, []byte(sent), nil))
	if diff := cmp.Diff(decode(t, want), decode(t, replay(t, []byte(sent), result))); diff != "" || result.Denial != "" {
		t.Errorf("denial %q (-want +got):\n%s", result.Denial, diff)
	}
}

// troubles are steps that make a rule fail, each in another way or at another time.
var troubles = []string{
	// An expression fails.
	`{when: "object.metadata.labels.absent == ''", set: {metadata: {labels: {a: b}}}}`,
	// It stalls.
	stallingStep,
	// It fails or stalls in the second pass, after the others have seen its edits.
	`{when: "has(object.metadata.labels.seen) && object.metadata.labels.absent == ''", set: {metadata: {labels: {a: b}}}},
	 {set: {metadata: {labels: {seen: "yes"}}}}`,
	`{when: "has(object.metadata.labels.seen) && namespaceObject.metadata.name != ''", set: {metadata: {labels: {a: b}}}},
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
			want, got := mutateInTime(t, stalledLookups, sound, sent), mutateInTime(t, stalledLookups, sound+troubled, sent)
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
