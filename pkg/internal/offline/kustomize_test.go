package offline

import (
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
)

func TestAResourceListBringsItsRule(t *testing.T) {
	const (
		items        = "kind: ResourceList\nitems: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}]\n"
		resourceList = items + "functionConfig: {apiVersion: kubegraft.io/v1alpha1, kind: Mutation, metadata: {name: own}, " +
			"spec: {match: {kinds: [ConfigMap]}, " + labelSteps + "}}\n"
	)
	checkScenarios(t, map[string]scenario{
		"alone": {
			rules:   ruletest.Compile(t),
			input:   resourceList,
			options: Options{NeedFunctionConfig: true},
			patches: []string{teamPatch},
		},
		"beside other rules, and for its own items only": {
			rules: ruletest.Compile(t, "match: {kinds: [ConfigMap]}, steps: [{set: {immutable: true}}]"),
			input: resourceList + "---\n" + configMap,
			patches: []string{
				`[{"op":"add","path":"/metadata/labels","value":{"team":"shop"}},{"op":"add","path":"/immutable","value":true}]`,
				`[{"op":"add","path":"/immutable","value":true}]`,
			},
		},
		"the configuration of another function is no rule": {
			rules:   ruletest.Compile(t),
			input:   items + "functionConfig: {apiVersion: v1, kind: ConfigMap}\n",
			options: Options{NeedFunctionConfig: true},
			err:     ErrNoRules.Error(),
		},
	})
}
