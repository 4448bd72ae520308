package offline

import "testing"

func TestTheNamespaceOfARequest(t *testing.T) {
	checkScenarios(t, map[string]scenario{
		"default": {
			rules:   labelling(t, `when: "object.metadata.namespace == 'default'"`),
			input:   configMap,
			patches: []string{teamPatch},
		},
		"cluster-scoped": {
			rules:   labelling(t, "namespaces: [shop]"),
			input:   "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: a}",
			patches: []string{teamPatch},
		},
		"one of two Namespaces is not the default": {
			rules:   labelling(t, "namespaces: [default]"),
			input:   configMap,
			files:   map[string]string{"ns.yaml": goldNamespace + "---\n{apiVersion: v1, kind: Namespace, metadata: {name: other}}"},
			state:   State{NamespacePath: "ns.yaml"},
			patches: []string{teamPatch},
		},
	})
}
