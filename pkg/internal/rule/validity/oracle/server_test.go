//go:build !unit

package oracle_test

import (
	"context"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clientdiscovery "k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/cluster/discovery"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/webhook"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

const widgetCRD = "testdata/widget-crd.yaml"

// server is an API server with its default admission plugins, and one webhook
// that hands each review to the client in whose namespace it is.
type server struct {
	catalog *kubeschema.Catalog
	clients map[string]*client
}

func startServer(t *testing.T) *server {
	t.Helper()
	// The API server inherits this. It would otherwise spend much of the run collecting garbage.
	t.Setenv("GOGC", "400")
	cluster := testenv.StartCluster(t, testenv.Options{
		CRDs:           []string{widgetCRD},
		APIServerFlags: map[string]string{"disable-admission-plugins": "", "allow-privileged": "true"},
	})
	httpClient, err := rest.HTTPClientFor(cluster.Config)
	testenv.Must(t, err)

	s := &server{catalog: readCatalog(t, cluster), clients: map[string]*client{}}
	for worker := range workers {
		namespace := cluster.Namespace(t, nil)
		s.clients[namespace] = &client{http: httpClient, host: cluster.Config.Host, namespace: namespace, values: allocations(worker)}
	}
	s.createFixtures(t, cluster)
	cluster.Register(t, s.listen(t), func(hook *registrationv1.MutatingWebhook) {
		// A scope keeps the API server's own writes away at far less cost than a match condition.
		hook.MatchConditions = nil
		hook.Rules[0].Scope = new(registrationv1.NamespacedScope)
	})
	for _, c := range s.clients {
		testenv.Eventually(t, c.seesFixtures)
	}
	return s
}

// allocations are addresses and ports from the low end of their ranges, which the API server hands out last.
// A dry run takes the node ports that follow one that was asked for, so those are left free.
func allocations(worker int) map[string]string {
	return map[string]string{
		"clusterIP":  fmt.Sprintf("10.0.0.%d", 2+worker),
		"nodePort":   strconv.Itoa(30010 + 10*worker),
		"healthPort": strconv.Itoa(30000 + worker),
	}
}

// readCatalog knows the cluster as well as kubegraft serve --cluster does.
func readCatalog(t *testing.T, cluster *testenv.Cluster) *kubeschema.Catalog {
	t.Helper()
	var crd apiextensionsv1.CustomResourceDefinition
	readYAML(t, widgetCRD, &crd)
	var kinds []kubeschema.GroupKind
	for _, written := range readKinds(t) {
		kinds = append(kinds, written.typeMeta().GroupVersionKind().GroupKind())
	}
	discoverer, err := clientdiscovery.NewDiscoveryClientForConfig(cluster.Config)
	testenv.Must(t, err)
	described, err := discovery.NewReader(discoverer.RESTClient()).Read(t.Context(), kinds)
	testenv.Must(t, err)
	return kubeschema.NewClusterCatalog(described, &crd)
}

func (s *server) createFixtures(t *testing.T, cluster *testenv.Cluster) {
	t.Helper()
	var fixtures []*unstructured.Unstructured
	readYAML(t, "testdata/cluster.yaml", &fixtures)
	for _, fixture := range fixtures {
		if fixture.GetKind() != "ServiceAccount" {
			testenv.Must(t, cluster.Client.Create(t.Context(), fixture))
			continue
		}
		for namespace := range s.clients {
			account := fixture.DeepCopy()
			account.SetNamespace(namespace)
			testenv.Must(t, cluster.Client.Create(t.Context(), account))
		}
	}
}

func (s *server) listen(t *testing.T) testenv.Endpoint {
	t.Helper()
	mux := http.NewServeMux()
	mux.Handle("/mutate", webhook.NewHandler(s, webhook.Options{}))
	listener := httptest.NewTLSServer(mux)
	t.Cleanup(listener.Close)
	return testenv.Endpoint{
		URL:      listener.URL + "/mutate",
		CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: listener.Certificate().Raw}),
	}
}

func (s *server) Mutate(ctx context.Context, request *admissionv1.AdmissionRequest) (engine.Result, error) {
	if c := s.clients[request.Namespace]; c != nil {
		return c.review(ctx, request)
	}
	return engine.Result{}, nil
}

func readYAML[T any](t *testing.T, file string, into *T) {
	t.Helper()
	text, err := os.ReadFile(file)
	testenv.Must(t, err)
	if err := yaml.UnmarshalStrict(text, into); err != nil {
		t.Fatalf("%s: %v", file, err)
	}
}
