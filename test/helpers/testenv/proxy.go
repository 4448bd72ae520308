//go:build !unit

package testenv

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// Handler returns a handler that passes each request to the API server, as an administrator's.
func (c *Cluster) Handler(tb testing.TB) http.Handler {
	tb.Helper()
	target, err := url.Parse(c.Config.Host)
	Must(tb, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, err = rest.TransportFor(c.Config)
	Must(tb, err)
	return proxy
}

// KubeconfigFor serves a handler until the test ends, and returns a kubeconfig that takes it for the API server.
func KubeconfigFor(tb testing.TB, handler http.HandlerFunc) string {
	tb.Helper()
	server := httptest.NewServer(handler)
	tb.Cleanup(server.Close)
	kubeconfig := filepath.Join(tb.TempDir(), "kubeconfig")
	Must(tb, clientcmd.WriteToFile(api.Config{
		Clusters:       map[string]*api.Cluster{"proxy": {Server: server.URL}},
		Contexts:       map[string]*api.Context{"proxy": {Cluster: "proxy"}},
		CurrentContext: "proxy",
	}, kubeconfig))
	return kubeconfig
}
