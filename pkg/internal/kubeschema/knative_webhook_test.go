//go:build !unit

package kubeschema

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func TestKnativeFillsIn(t *testing.T) {
	var cases struct {
		Settings  []string
		Templates []json.RawMessage
	}
	text, err := os.ReadFile("testdata/knative.yaml")
	testenv.Must(t, err)
	testenv.Must(t, yaml.UnmarshalStrict(text, &cases))
	knative, err := testenv.StartKnative(t.Context(), cases.Settings...)
	testenv.Must(t, err)
	t.Cleanup(func() { testenv.Must(t, knative.Stop()) })

	filledIn := sets.New[string]()
	for _, template := range cases.Templates {
		sent := []byte(`{"metadata": {"name": "hello"}, "spec": {"template": ` + string(template) + `}}`)
		patch, err := jsonpatch.DecodePatch(reviewCreate(t, knative, "/defaulting", sent).Patch)
		testenv.Must(t, err)
		defaulted, err := patch.Apply(sent)
		testenv.Must(t, err)
		// What Knative adds to a template that it then refuses is never stored.
		reviewCreate(t, knative, "/resource-validation", defaulted)
		collectAdded(filledIn, nil, templateOf(t, sent), templateOf(t, defaulted))
	}

	for _, field := range sets.List(filledIn) {
		if !KnativeFillsIn(strings.Split(field, ".")) {
			t.Errorf("Knative fills in %s, which is not listed", field)
		}
	}
	for _, field := range listedKnativeDefaults() {
		if !filledIn.Has(field) {
			t.Errorf("%s is listed, but Knative fills it into no template of testdata/knative.yaml", field)
		}
	}
}

func listedKnativeDefaults() []string {
	fields := sets.List(knativeDefaults)
	for field := range knativeContainerDefaults {
		fields = append(fields, "spec.containers."+field, "spec.initContainers."+field)
	}
	for field := range knativeAppContainerDefaults {
		fields = append(fields, "spec.containers."+field)
	}
	return fields
}

// reviewCreate returns the webhook's answer for a new Service, which it must allow.
func reviewCreate(t *testing.T, knative testenv.Knative, path string, service []byte) *admissionv1.AdmissionResponse {
	t.Helper()
	review := admissionv1.AdmissionReview{Request: &admissionv1.AdmissionRequest{
		Kind:      metav1.GroupVersionKind{Group: "serving.knative.dev", Version: "v1", Kind: "Service"},
		Operation: admissionv1.Create,
		Object:    runtime.RawExtension{Raw: service},
	}}
	body, err := json.Marshal(review)
	testenv.Must(t, err)
	roots, err := certutil.NewPoolFromBytes(knative.CABundle)
	testenv.Must(t, err)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
	response, err := client.Post(knative.URL+path, "application/json", bytes.NewReader(body))
	testenv.Must(t, err)
	defer response.Body.Close()
	testenv.Must(t, json.NewDecoder(response.Body).Decode(&review))
	if !review.Response.Allowed {
		t.Fatalf("%s: %s", service, review.Response.Result.Message)
	}
	return review.Response
}

func templateOf(t *testing.T, service []byte) *jsontree.Node {
	t.Helper()
	object, err := jsontree.Parse(service)
	testenv.Must(t, err)
	return object.Get("spec", "template")
}

// collectAdded inserts the path of each field, at any depth, that after has and before lacks.
func collectAdded(added sets.Set[string], keys []string, before, after *jsontree.Node) {
	for _, member := range after.Members() {
		path := append(slices.Clone(keys), member.Key)
		if before.Get(member.Key) == nil {
			added.Insert(strings.Join(path, "."))
		}
		collectAdded(added, path, before.Get(member.Key), member.Value)
	}
	// Knative never adds an item to a list that is there.
	for i, item := range before.Items() {
		collectAdded(added, keys, item, after.Items()[i])
	}
}
