//go:build !unit

package testenv

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// AggregatedAPI is an API behind the cluster's API server. Its version v1 has the
// kind Gadget, and in every namespace a Gadget named one.
type AggregatedAPI struct {
	cluster *Cluster
	group   string
	service *unstructured.Unstructured
}

// AddAggregatedAPI registers an API group until the test ends. It is down until it is started.
func (c *Cluster) AddAggregatedAPI(tb testing.TB, group string) *AggregatedAPI {
	tb.Helper()
	server := httptest.NewTLSServer(gadgets(group))
	tb.Cleanup(server.Close)
	namespace := c.Namespace(tb, nil)
	apiService := Object(tb, fmt.Sprintf(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.%[1]s},
spec: {group: %[1]s, version: v1, groupPriorityMinimum: 100, versionPriority: 100, insecureSkipTLSVerify: true,
  service: {namespace: %[2]s, name: api, port: %[3]d}}}`, group, namespace, server.Listener.Addr().(*net.TCPAddr).Port))
	Must(tb, c.Client.Create(tb.Context(), apiService))
	tb.Cleanup(func() { Must(tb, client.IgnoreNotFound(c.Client.Delete(context.Background(), apiService))) })

	api := &AggregatedAPI{cluster: c, group: group, service: Object(tb,
		"{apiVersion: v1, kind: Service, metadata: {name: api, namespace: "+namespace+"}, spec: {type: ExternalName, externalName: localhost}}")}
	Eventually(tb, func() error {
		if err := api.discover(); !apierrors.IsServiceUnavailable(err) {
			return errors.Join(errors.New("the API is not yet known to be down"), err)
		}
		return nil
	})
	return api
}

// Start creates the API's Service, and waits until the API answers through the API server.
func (a *AggregatedAPI) Start(tb testing.TB) {
	tb.Helper()
	Must(tb, a.cluster.Client.Create(tb.Context(), a.service))
	Eventually(tb, a.discover)
}

func (a *AggregatedAPI) discover() error {
	server, err := discovery.NewDiscoveryClientForConfig(a.cluster.Config)
	if err != nil {
		return err
	}
	_, err = server.ServerResourcesForGroupVersion(a.group + "/v1")
	return err
}

func gadgets(group string) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /apis/"+group+"/v1", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"apiVersion": "v1", "kind": "APIResourceList", "groupVersion": "%s/v1", "resources": [
{"name": "gadgets/status", "kind": "Gadget", "namespaced": true, "verbs": ["get"]},
{"name": "gadgets", "singularName": "gadget", "kind": "Gadget", "namespaced": true, "verbs": ["list"]}]}`, group)
	})
	mux.HandleFunc("GET /apis/"+group+"/v1/namespaces/{namespace}/gadgets", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"apiVersion": "%s/v1", "kind": "GadgetList", "items": [{"metadata": {"name": "one", "namespace": %q}}]}`,
			group, r.PathValue("namespace"))
	})
	return mux
}
