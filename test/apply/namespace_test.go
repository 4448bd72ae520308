package apply_test

import "testing"

// kustomize does not know that a Mutation is cluster-scoped, and gives it the kustomization's namespace.
func TestKustomizeMayGiveAFunctionANamespace(t *testing.T) {
	w := newWorkspace(t)
	w.write("kustomization.yaml", "resources: [base]\ntransformers: [functions]\n")
	w.write("functions/kustomization.yaml", "namespace: elsewhere\nresources: [function.yaml]\n")
	w.write("functions/function.yaml", asFunction(t))
	wantRuleApplied(t, w.run("kustomize", kustomizeBuild...))
}
