package main

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	certutil "k8s.io/client-go/util/cert"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/webhook"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// preciseEngine runs the rules as kubegraft serve does, except that it never sends a list whole.
func preciseEngine(tb testing.TB) *engine.Engine {
	var documents [][]byte
	for _, file := range ruleFiles {
		text, err := os.ReadFile(file)
		testenv.Must(tb, err)
		documents = append(documents, text)
	}
	rules, err := engine.Parse("rules", bytes.Join(documents, []byte("\n---\n")))
	testenv.Must(tb, err)
	return engine.New(rules, engine.Options{})
}

// serveInProcess serves an engine as a webhook until the run ends.
func serveInProcess(tb testing.TB, e *engine.Engine) testenv.Endpoint {
	mux := http.NewServeMux()
	mux.Handle("/mutate", webhook.NewHandler(e, webhook.Options{}))
	server := httptest.NewTLSServer(mux)
	tb.Cleanup(server.Close)
	authority, err := certutil.EncodeCertificates(server.Certificate())
	testenv.Must(tb, err)
	return testenv.Endpoint{URL: server.URL + "/mutate", CABundle: authority}
}

// finalPod returns a Pod as the engine leaves it, with its record.
func finalPod(tb testing.TB, e *engine.Engine, pod *unstructured.Unstructured) *unstructured.Unstructured {
	text, err := json.Marshal(pod)
	testenv.Must(tb, err)
	result, err := e.Mutate(tb.Context(), &admissionv1.AdmissionRequest{
		Kind:      metav1.GroupVersionKind{Version: "v1", Kind: "Pod"},
		Namespace: pod.GetNamespace(),
		Operation: admissionv1.Create,
		Object:    runtime.RawExtension{Raw: text},
	})
	testenv.Must(tb, err)
	final := &unstructured.Unstructured{}
	testenv.Must(tb, final.UnmarshalJSON(result.Object))
	return final
}
