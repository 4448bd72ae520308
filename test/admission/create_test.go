package admission_test

import (
	"context"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

const reopen = "{options: [{name: single-request-reopen}]}"

func TestNaiveAddFailsWhereOursSucceeds(t *testing.T) {
	manifest := deployment.manifest(t, newNamespace(t), oneContainer)

	naive := &admission.Webhook{Handler: admission.HandlerFunc(func(context.Context, admission.Request) admission.Response {
		response := admission.Allowed("")
		response.PatchType = new(admissionv1.PatchTypeJSONPatch)
		response.Patch = []byte(`[{"op":"add","path":"/spec/template/spec/dnsConfig/options/-","value":{"name":"single-request-reopen"}}]`)
		return response
	})}
	// Not even failurePolicy Ignore lets the write through.
	unregister := cluster.Register(t, listen(t, naive), func(webhook *registrationv1.MutatingWebhook) {
		webhook.FailurePolicy = new(registrationv1.Ignore)
	})
	err := cluster.Client.Create(t.Context(), manifest.DeepCopy())
	if err == nil || !strings.Contains(err.Error(), "doc is missing path") {
		t.Errorf(`the naive patch gave %v, want "doc is missing path"`, err)
	}
	unregister()

	serve(t)
	wantField(t, create(t, manifest), "spec.template.spec.dnsConfig", reopen)
}

// listen serves a webhook from the test's own process.
func listen(t *testing.T, handler http.Handler) testenv.Endpoint {
	t.Helper()
	mux := http.NewServeMux()
	mux.Handle("/mutate", handler)
	server := httptest.NewTLSServer(mux)
	t.Cleanup(server.Close)
	return testenv.Endpoint{
		URL:      server.URL + "/mutate",
		CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
	}
}

func TestEveryWorkloadKindGainsTheOptionAndKeepsTheRest(t *testing.T) {
	const own = "searches: [example.com], options: [{name: ndots, value: '2'}"
	want := map[*unstructured.Unstructured]*unstructured.Unstructured{}
	for sent, mutated := range map[string]string{
		oneContainer:                                 oneContainer + ", dnsConfig: " + reopen,
		oneContainer + ", dnsConfig: {}":             oneContainer + ", dnsConfig: " + reopen,
		oneContainer + ", dnsConfig: {" + own + "]}": oneContainer + ", dnsConfig: {" + own + ", {name: single-request-reopen}]}",
	} {
		namespace := newNamespace(t)
		for _, w := range workloads {
			want[w.manifest(t, namespace, sent)] = create(t, w.manifest(t, namespace, mutated), client.DryRunAll)
		}
	}

	serve(t)
	for manifest, object := range want {
		wantSame(t, object, testenv.WithoutRecords(create(t, manifest)))
	}
}

const (
	knativeService = `{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: hello},
		spec: {template: {spec: {containers: [{image: hello}]}}}}`
	nfsClass = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: nfs},
		provisioner: cluster.local/nfs-subdir-external-provisioner}`
)

func TestNumbersLandAsStringsInACustomResourcesAnnotations(t *testing.T) {
	serve(t, "--rules", ruleFile(t, `
match: {kinds: [serving.knative.dev/Service]}
steps:
  - target: Pod
    default:
      metadata:
        annotations:
          autoscaling.knative.dev/min-scale: 1
          autoscaling.knative.dev/max-scale: 5`))
	service := create(t, placed(t, testenv.Object(t, knativeService), newNamespace(t)))
	wantField(t, testenv.WithoutRecords(service), "spec.template.metadata.annotations",
		`{autoscaling.knative.dev/min-scale: "1", autoscaling.knative.dev/max-scale: "5"}`)
}

func TestTemplateTextReachesAStorageClassByteForByte(t *testing.T) {
	serve(t, "--rules", ruleFile(t, `
match: {kinds: [StorageClass]}
steps:
  - default:
      parameters:
        pathPattern: ${.PVC.namespace}/${.PVC.name}
        other: '{{ .Values.a }} $(B) <&> \n "é"'`))
	class := create(t, placed(t, testenv.Object(t, nfsClass), newNamespace(t)))
	wantField(t, class, "parameters", `{pathPattern: '${.PVC.namespace}/${.PVC.name}', other: '{{ .Values.a }} $(B) <&> \n "é"'}`)
}
