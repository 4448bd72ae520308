package engine

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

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

func fillsVariables(size int) string {
	return `match: {kinds: [Pod]}, steps: [{target: Containers, each: env, set: {value: ` + strings.Repeat("x", size) + `}}]`
}

func TestRuleThatBloatsTheObjectFailsAlone(t *testing.T) {
	for _, mode := range []string{"Enforce", "Audit"} {
		engine := engineFor(t, []byte(ruleText("a", "mode: "+mode+", "+fillsVariables(4000))+ruleText("b", "onError: Deny, "+quickSpec)))
		result := mutate(t, engine, newRequest(t, podWith(1000, `{"name":"V#"}`, "", ""), nil))
		expectOutcomes(t, result, map[string]Outcome{"a": Failed, "b": Applied})
		if cause := traceOf(result, "a").Cause; !strings.Contains(cause, "more than 3 MiB") {
			t.Errorf("%s: got the cause %q", mode, cause)
		}
	}
}

func TestRuleThatAddsTheMostIsBlamedForTheSize(t *testing.T) {
	engine := engineFor(t, []byte(ruleText("a", fillsVariables(3100))+
		ruleText("b", `onError: Deny, match: {kinds: [Pod]}, steps: [{set: {metadata: {annotations: {b: `+strings.Repeat("x", 50000)+`}}}}]`)))
	result := mutate(t, engine, newRequest(t, podWith(1000, `{"name":"V#"}`, "", ""), nil))
	expectOutcomes(t, result, map[string]Outcome{"a": Failed, "b": Applied})
}

func TestHostPathIsDroppedFromAThousandVolumes(t *testing.T) {
	sample, err := os.ReadFile("../../config/samples/drop-host-path/rule.yaml")
	check(t, err)
	want := podWith(1000, "", `{"name":"v#","mountPath":"/#"}`, `{"name":"v#","emptyDir":{}}`)
	sent := strings.Replace(string(want), `"volumes":[`, `"volumes":[{"name":"node","hostPath":{"path":"/"}},`, 1)
	sent = strings.Replace(sent, `"volumeMounts":[`, `"volumeMounts":[{"name":"node","mountPath":"/node"},`, 1)

	result := mutate(t, engineFor(t, sample), newRequest(t, []byte(sent), nil))
	if diff := cmp.Diff(decode(t, want), withoutRecords(decode(t, replayAsAPIServer(t, []byte(sent), result)))); diff != "" || result.Denial != "" {
		t.Errorf("denial %q (-want +got):\n%s", result.Denial, diff)
	}
}
