package webhook_test

import (
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/webhook"
)

// The handler mounts on any server. With controller-runtime, that is
// manager.GetWebhookServer().Register("/mutate", handler).
func ExampleNewHandler() {
	rules, err := engine.Parse("rules.yaml", []byte(`
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata: {name: team-label}
spec:
  match: {kinds: [ConfigMap]}
  steps:
    - default: {metadata: {labels: {team: shop}}}
`))
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/mutate", webhook.NewHandler(engine.New(rules, engine.Options{}), webhook.Options{}))

	request := httptest.NewRequest(http.MethodPost, "/mutate", strings.NewReader(`{
		"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
		"request": {
			"uid": "1", "operation": "CREATE", "namespace": "default",
			"kind": {"version": "v1", "kind": "ConfigMap"},
			"object": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}}
		}
	}`))
	request.Header.Set("Content-Type", "application/json")
	reply := httptest.NewRecorder()
	mux.ServeHTTP(reply, request)

	var review admissionv1.AdmissionReview
	if err := json.Unmarshal(reply.Body.Bytes(), &review); err != nil {
		log.Fatal(err)
	}
	var patch []struct {
		Op, Path string
		Value    map[string]string
	}
	if err := json.Unmarshal(review.Response.Patch, &patch); err != nil {
		log.Fatal(err)
	}
	// The first operation is the rule's edit. The second records it, so that it can be taken out again.
	for _, operation := range patch {
		fmt.Println(operation.Op, operation.Path)
		for key, value := range operation.Value {
			fmt.Printf("  %s: %s\n", key, value)
		}
	}
	// Output:
	// add /metadata/labels
	//   team: shop
	// add /metadata/annotations
	//   kubegraft.io/edits: {"version":1,"kind":"ConfigMap","rules":[{"name":"team-label","edits":[{"path":"metadata.labels","value":{"team":"shop"}}]}]}
}
