package offline

import (
	"strings"
	"testing"
)

func TestTheLabelsOfANamespace(t *testing.T) {
	goldOnly := labelling(t, "namespaceSelector: {matchLabels: {tier: gold}}")
	checkScenarios(t, map[string]scenario{
		"later in the input": {
			rules:   goldOnly,
			input:   configMap + "---\n" + goldNamespace,
			state:   State{DefaultNamespace: "shop"},
			patches: []string{teamPatch, noPatch},
		},
		"the file wins over the input": {
			rules:   goldOnly,
			input:   configMap + "---\n" + strings.Replace(goldNamespace, "gold", "tin", 1),
			files:   map[string]string{"ns.yaml": goldNamespace},
			state:   State{NamespacePath: "ns.yaml"},
			patches: []string{teamPatch, noPatch},
		},
		"unknown, which is said once": {
			rules:   goldOnly,
			input:   configMap + "---\n" + configMap,
			patches: []string{noPatch, noPatch},
			notes:   recordedNotes{"unknown namespace: default"},
		},
		"a file with no Namespace": {
			rules: goldOnly,
			files: map[string]string{"ns.yaml": configMap},
			state: State{NamespacePath: "ns.yaml"},
			err:   "ns.yaml: there is no Namespace object here",
		},
	})
}
