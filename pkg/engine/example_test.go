package engine_test

import (
	"context"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubegraft/kubegraft/pkg/engine"
)

func Example() {
	rules, err := engine.Parse("rules.yaml", []byte(`
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: non-root
spec:
  match:
    kinds: [Workloads, Pod]
  steps:
    - target: Pod
      default:
        spec:
          securityContext:
            runAsNonRoot: true
`))
	if err != nil {
		panic(err)
	}
	result, err := engine.New(rules, engine.Options{}).Mutate(context.Background(), &admissionv1.AdmissionRequest{
		Operation: admissionv1.Create,
		Kind:      metav1.GroupVersionKind{Version: "v1", Kind: "Pod"},
		Namespace: "shop",
		Object:    runtime.RawExtension{Raw: []byte(`{"spec":{"containers":[{"name":"app"}]}}`)},
	})
	if err != nil {
		panic(err)
	}
	fmt.Println(string(result.Patch))
	fmt.Println(result.Trace[0].Outcome, result.Trace[0].Paths)
	// Output:
	// [{"op":"add","path":"/spec/securityContext","value":{"runAsNonRoot":true}}]
	// applied [spec.securityContext]
}
