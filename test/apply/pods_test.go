package apply_test

import (
	"bytes"
	"encoding/json"
	"io"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubegraft/kubegraft/pkg/cli"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func TestSamplesPassWithAndWithoutPods(t *testing.T) {
	for _, flag := range []string{"--pods=false", "--pods"} {
		var stdout bytes.Buffer
		err := cli.Run(t.Context(), []string{"test", flag, testenv.Path("config/samples")}, cli.Streams{Out: &stdout, Err: io.Discard})
		if err != nil {
			t.Errorf("%s: %v\n%s", flag, err, &stdout)
		}
	}
}

// test/admission holds each expected Pod to a real API server, so this holds --pods to one too.
func TestATemplateShowsWhatEachSampleDoesToAPod(t *testing.T) {
	for _, sample := range testenv.Samples(t) {
		for _, c := range sample.Cases {
			if c.Input.GetKind() != "Pod" || c.Old != nil {
				continue
			}
			t.Run(sample.Name+"/"+c.Name, func(t *testing.T) {
				input, err := json.Marshal(workloadOf(c.Input))
				testenv.Must(t, err)
				if diff := cmp.Diff(workloadOf(c.Expected), throughApply(t, sample, c, string(input), "--pods")); diff != "" {
					t.Errorf("(-want +got): %s", diff)
				}
			})
		}
	}
}

// workloadOf returns a Pod's owner, or a Deployment if it has none, with the Pod as its template.
func workloadOf(pod *unstructured.Unstructured) *unstructured.Unstructured {
	template := &unstructured.Unstructured{Object: map[string]any{"spec": pod.Object["spec"]}}
	template.SetLabels(pod.GetLabels())
	template.SetAnnotations(pod.GetAnnotations())
	workload := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "apps/v1",
		"kind":       "Deployment",
		"spec":       map[string]any{"template": template.Object},
	}}
	workload.SetName(pod.GetName())
	workload.SetNamespace(pod.GetNamespace())
	for _, owner := range pod.GetOwnerReferences() {
		workload.SetAPIVersion(owner.APIVersion)
		workload.SetKind(owner.Kind)
	}
	return workload
}
