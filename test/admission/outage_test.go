package admission_test

import (
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// These are the rows of docs/pod-or-workload.md. To the API server, a webhook that is
// down under failurePolicy Ignore is the same as none.
func TestAManifestSentAgainWhileTheWebhookIsDown(t *testing.T) {
	const (
		overwrite = "{target: Containers, set: {image: mirror/nginx}}"
		tolerate  = "{target: Pod, default: {spec: {tolerations: [{key: spot, operator: Exists}]}}}"
	)
	tests := []struct {
		name, kinds, step, podFields string
		rollsOut                     bool
	}{
		{"overwritten in the template", "Deployment", overwrite, oneContainer, true},
		{"overwritten in Pods", "Pod", overwrite, oneContainer, false},
		{"added to the template", "Deployment", tolerate, oneContainer, false},
		{"added to a list that is replaced whole", "Deployment", tolerate, oneContainer + ", tolerations: [{key: own, operator: Exists}]", true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			manifest := deployment.manifest(t, newNamespace(t), test.podFields)
			generationAfterApply := func() int64 {
				object := manifest.DeepCopy()
				testenv.Must(t, cluster.Client.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("user")))
				return object.GetGeneration()
			}
			rules := ruleFile(t, " {match: {kinds: ["+test.kinds+"]}, steps: ["+test.step+"]}")
			goDown := cluster.Register(t, testenv.Serve(t, "--rules", rules).Endpoint)
			before := generationAfterApply()
			goDown()
			if rolledOut := generationAfterApply() != before; rolledOut != test.rollsOut {
				t.Errorf("the Deployment rolled out: %t, want %t", rolledOut, test.rollsOut)
			}
		})
	}
}
