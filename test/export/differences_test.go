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
	rules := mutations(`match: {kinds: [Job]}, steps: [{when: "false", set: {spec: {ttlSecondsAfterFinished: 1}}}]`)
	run(t, []scenario{{"no change", rules, func(t *testing.T, p *pair) {
		manifest := podKind{"batch/v1", "Job", "template: %s"}.object(t, newNamespace(t, nil), "", app)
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

// The API server fills in its defaults after each mutation, and always runs a policy
// again on its own output. It calls a webhook again only if something else changed the object.
func TestSecondCall(t *testing.T) {
	rules := mutations(`match: {kinds: [Pod]}, steps: [
  {default: {spec: {containers: [{name: side, image: side}]}}},
  {target: Containers, when: has(self.imagePullPolicy), set: {tty: true}}]`)
	run(t, []scenario{{"a rule reads a default", rules, func(t *testing.T, p *pair) {
		manifest := pod.object(t, newNamespace(t, nil), "", "automountServiceAccountToken: false, "+app)
		once, got := through(t, p.webhook, manifest), through(t, p.policy, manifest)
		// With its record the webhook adds the container afresh, and so still sees no default in it.
		if diff := cmp.Diff(once, through(t, p.webhook, once)); diff != "" {
			t.Errorf("(-webhook once +twice)\n%s", diff)
		}
		once = testenv.WithoutRecords(once)
		if cmp.Equal(once, got) {
			t.Error("the policy did not see the default")
		}
		if diff := cmp.Diff(testenv.WithoutRecords(through(t, p.webhook, once)), got); diff != "" {
			t.Errorf("(-webhook twice, with no record, +policy)\n%s", diff)
		}
	}}})
}
