package offline

import "testing"

func TestOldObjects(t *testing.T) {
	checkScenarios(t, map[string]scenario{
		"one that names no namespace goes to that of the lone Namespace": {
			rules:   labelling(t, `operations: [UPDATE], when: "oldObject.metadata.namespace == 'shop'"`),
			input:   configMap,
			files:   map[string]string{"old.yaml": configMap, "ns.yaml": goldNamespace},
			state:   State{OldPath: "old.yaml", NamespacePath: "ns.yaml"},
			patches: []string{teamPatch},
		},
		"stored twice": {
			rules: labelling(t, ""),
			files: map[string]string{"old.yaml": configMap + "---\n" + configMap + "  namespace: default\n"},
			state: State{OldPath: "old.yaml"},
			err:   "old.yaml:6: ConfigMap default/a is stored twice",
		},
	})
}
