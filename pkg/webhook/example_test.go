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
	fmt.Println(string(review.Response.Patch))
	// Output: [{"op":"add","path":"/metadata/labels","value":{"team":"shop"}}]
}
