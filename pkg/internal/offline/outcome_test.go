package offline

import (
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func TestAFaultBesideAPatchIsAnError(t *testing.T) {
	const spec = "match: {kinds: [ConfigMap]}, steps: [{set: {data: {k: v}}}]"
	rules := ruletest.Compile(t, spec, spec)
	object, err := yamlread.ReadOneManifest("a.yaml", []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"))
	testenv.Must(t, err)
	result := engine.Result{
		Patch: []byte(`[{"op":"add","path":"/data","value":{"k":"v"}}]`),
		Trace: []engine.RuleTrace{{Rule: "a", Outcome: engine.Failed}, {Rule: "b", Outcome: engine.Applied}},
		Fault: &engine.Fault{Kind: engine.FaultPanic, Detail: "index out of range"},
	}
	about := subject{Document: object}
	_, err = newOutcome(about, result, failuresIn(result.Trace, rules, about, false))
	if err == nil || !strings.Contains(err.Error(), "index out of range") || !strings.Contains(err.Error(), `rule "a" failed`) {
		t.Errorf("got %v, want an error with the fault and its rule", err)
	}
}
