package export_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// These tests pin what the API server does differently around any policy, which docs/native-policies.md lists.

var generatedJobLabels = []string{batchv1.ControllerUidLabel, batchv1.JobNameLabel, "controller-uid", "job-name"}

// A Job with no labels shares one map with its template, and so gains the labels
// that the API server generates for that. Any policy or patch ends the sharing.
func TestJobLabels(t *testing.T) {
	rules := mutations(`match: {kinds: [Job], names: [other]}, steps: [{set: {spec: {backoffLimit: 1}}}]`)
	run(t, []scenario{{"no change", rules, func(t *testing.T, p *pair) {
		manifest := podKind{"batch/v1", "Job", "template: %s"}.object(t, cluster.Namespace(t, nil), "", app)
		for manager, want := range map[string]int{p.webhook: 1 + len(generatedJobLabels), p.policy: 1} {
			stored, err := write(t.Context(), manager, manifest, "All")
			testenv.Must(t, err)
			template, _, _ := unstructured.NestedStringMap(stored.Object, "spec", "template", "metadata", "labels")
			if len(stored.GetLabels()) != want || len(template) != 1+len(generatedJobLabels) {
				t.Errorf("%s: the Job has the labels %v, want %d; its template has %v", manager, stored.GetLabels(), want, template)
			}
		}
	}}})
}

// The API server always runs a policy again on its own output, with defaults
// filled in. It calls a webhook again only if something else changed the object.
func TestSecondCall(t *testing.T) {
	rules := mutations(`match: {kinds: [Deployment]}, steps: [
  {target: Pod, default: {spec: {containers: [{name: side, image: side}]}}},
  {target: Containers, when: has(self.imagePullPolicy), set: {tty: true}}]`)
	run(t, []scenario{{"a rule reads a default", rules, func(t *testing.T, p *pair) {
		manifest := deployment.object(t, cluster.Namespace(t, nil), "", app)
		once, got := through(t, p.webhook, manifest), through(t, p.policy, manifest)
		if cmp.Equal(once, got) {
			t.Error("the policy ran only once")
		}
		if diff := cmp.Diff(through(t, p.webhook, once), got); diff != "" {
			t.Errorf("(-webhook twice +policy)\n%s", diff)
		}
	}}})
}
