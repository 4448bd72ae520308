package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// These tests run on the fake clock of testing/synctest, where only waiting takes time.
const timeout = 5 * time.Second

func wait(ctx context.Context, delay time.Duration) error {
	select {
	case <-time.After(delay):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// slowLookups answer after a delay, unless the context ends first.
type slowLookups struct{ delay time.Duration }

func (s slowLookups) Metadata(ctx context.Context, _ string) (*metav1.ObjectMeta, error) {
	return &metav1.ObjectMeta{}, wait(ctx, s.delay)
}

func (s slowLookups) Selector(ctx context.Context, _ string, _ metav1.OwnerReference) (*metav1.LabelSelector, error) {
	return nil, wait(ctx, s.delay)
}

// takes returns the action of a step that changes nothing, and takes so long over it.
func takes(delay time.Duration) string {
	return "set: {metadata: {labels: {takes: " + delay.String() + "}}}"
}

// slowStep gives meaning to the steps that takes makes.
func slowStep(t *turn, step *rule.Step, object *jsontree.Node) (*jsontree.Node, error) {
	edited, err := t.runStep(step, object)
	if delay, _ := time.ParseDuration(labelsOf(edited).Get("takes")); delay > 0 {
		return object, wait(t.ctx, delay)
	}
	return edited, err
}

func slowEngine(t testingT, rules string) *Engine {
	t.Helper()
	engine := engineFor(t, []byte(rules))
	engine.runStep = slowStep
	return engine
}

// mutateInTime runs rules on a new object with a deadline, which the answer must beat.
func mutateInTime(t testingT, engine *Engine, object []byte) Result {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	start := time.Now()
	result, err := engine.Mutate(ctx, newRequest(t, object, nil))
	if took := time.Since(start); err != nil || result.Fault != nil || took > timeout*3/4 {
		t.Fatalf("after %v: error %v, fault %+v", took, err, result.Fault)
	}
	return result
}

func traceOf(result Result, name string) RuleTrace {
	if i := slices.IndexFunc(result.Trace, func(trace RuleTrace) bool { return trace.Rule == name }); i >= 0 {
		return result.Trace[i]
	}
	return RuleTrace{}
}

func expectOutcomes(t *testing.T, result Result, want map[string]Outcome) {
	t.Helper()
	for name, outcome := range want {
		if got := traceOf(result, name); got.Outcome != outcome {
			t.Errorf("rule %s: got %+v, want it %s", name, got, outcome)
		}
	}
}

const quickSpec = "match: {kinds: [Pod]}, " + labelStep

// slowSpec takes so long in each pass, and then sets a label.
func slowSpec(delay time.Duration) string {
	return "match: {kinds: [Pod]}, steps: [{" + takes(delay) + `}, {set: {metadata: {labels: {slow: "yes"}}}}]`
}

var stallingSpec = slowSpec(time.Hour)

func TestRuleOutOfTimeFailsAsItsOnErrorSays(t *testing.T) {
	for spec, denies := range map[string]bool{"onError: Warn": false, "onError: Deny": true, "onError: Deny, mode: Audit": false} {
		synctest.Test(t, func(t *testing.T) {
			rules := ruleText("a", "onError: Deny, "+quickSpec) + ruleText("b", spec+", "+stallingSpec)
			result := mutateInTime(t, slowEngine(t, rules), []byte(somePod))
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
		expectOutcomes(t, mutateInTime(t, slowEngine(t, rules), []byte(somePod)), map[string]Outcome{"slow199": Failed, "z": Applied})
	})
}

func TestRuleCanUseTimeThatOthersDoNotNeed(t *testing.T) {
	for _, onError := range []string{"Warn", "Deny"} {
		for stalled := range 4 {
			synctest.Test(t, func(t *testing.T) {
				rules := ruleText("z", "onError: "+onError+", "+slowSpec(200*time.Millisecond))
				for i := range 100 {
					rules += ruleText(fmt.Sprint("quick", i), quickSpec)
				}
				for i := range stalled {
					rules += ruleText(fmt.Sprint("stalled", i), stallingSpec)
				}
				if got := traceOf(mutateInTime(t, slowEngine(t, rules), []byte(somePod)), "z"); got.Outcome != Applied {
					t.Errorf("%s, after %d stalled rules: got %+v", onError, stalled, got)
				}
			})
		}
	}
}

func TestSlowNamespaceLookupTakesNoRulesTime(t *testing.T) {
	const selects = "match: {kinds: [Pod], namespaceSelector: {matchExpressions: [{key: a, operator: DoesNotExist}]}}, " + labelStep
	for delay, want := range map[time.Duration]Outcome{2 * time.Second: Applied, time.Hour: Failed} {
		synctest.Test(t, func(t *testing.T) {
			rules := ruleText("stalled", stallingSpec) + ruleText("z", slowSpec(time.Millisecond))
			for i := range 10 {
				rules += ruleText(fmt.Sprint("selects", i), selects)
			}
			engine := slowEngine(t, rules)
			engine.options.Namespaces = slowLookups{delay}
			expectOutcomes(t, mutateInTime(t, engine, []byte(somePod)), map[string]Outcome{"selects0": want, "stalled": Failed, "z": Applied})
		})
	}
}

var owned = changes{"/metadata/ownerReferences": []byte(`[{"apiVersion":"apps/v1","kind":"ReplicaSet","name":"web","uid":"1","controller":true}]`)}

func TestStalledOwnerLookupFailsNoRule(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		engine := slowEngine(t, ruleText("a", "onError: Deny, "+quickSpec))
		engine.options.Owners = slowLookups{time.Hour}
		expectOutcomes(t, mutateInTime(t, engine, owned.on(t, []byte(somePod))), map[string]Outcome{"a": Applied})
	})
}

// The owner's lookup comes while the result is judged, and so stands in for a slow search.
func TestRuleWhoseDefaultsTakeTooLongToJudgeFailsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mounts := func(list string) string {
			return "match: {kinds: [Pod]}, steps: [{target: Containers, default: {volumeMounts: [" + list + "]}}]"
		}
		engine := slowEngine(t, ruleText("a", "onError: Deny, "+quickSpec)+
			ruleText("few", "onError: Deny, "+mounts("{name: a, mountPath: /a}"))+
			ruleText("many", mounts("{name: b, mountPath: /b}, {name: c, mountPath: /c}")))
		engine.options.Owners = slowLookups{2 * time.Second}
		result := mutateInTime(t, engine, owned.on(t, []byte(somePod)))
		expectOutcomes(t, result, map[string]Outcome{"a": Applied, "few": Unchanged, "many": Failed})
	})
}
