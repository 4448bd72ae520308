package livecommands

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// patchWith tries a change to the Deployment web, with no connection flags but those given.
func patchWith(t *testing.T, flags ...string) outcome {
	return run(t, "", append([]string{"patch", "deploy/web", "--set", "metadata.labels.a=b", "--dry-run=server"}, flags...)...)
}

func writeKubeconfig(t *testing.T, config api.Config) string {
	file := filepath.Join(t.TempDir(), "kubeconfig")
	testenv.Must(t, clientcmd.WriteToFile(config, file))
	return file
}

func TestChoosingFromAKubeconfig(t *testing.T) {
	s := newSpace(t, nil)
	s.create(deployment)
	admin := cluster.Config
	kubeconfig := writeKubeconfig(t, api.Config{
		Clusters: map[string]*api.Cluster{
			"up":   {Server: admin.Host, CertificateAuthorityData: admin.CAData},
			"down": {Server: "https://" + testenv.FreeAddress(t), CertificateAuthorityData: admin.CAData},
		},
		AuthInfos: map[string]*api.AuthInfo{
			"admin":    {ClientCertificateData: admin.CertData, ClientKeyData: admin.KeyData},
			"stranger": {Token: "unknown"},
		},
		Contexts: map[string]*api.Context{
			"good": {Cluster: "up", AuthInfo: "admin", Namespace: s.namespace},
			"down": {Cluster: "down", AuthInfo: "admin", Namespace: s.namespace},
		},
		CurrentContext: "good",
	})
	t.Setenv("KUBECONFIG", kubeconfig)

	tests := map[string]struct {
		flags []string
		exit  int
		want  string
	}{
		"KUBECONFIG, and the context's namespace": {nil, 0, "patched"},
		"--kubeconfig":                 {[]string{"--kubeconfig", cluster.Kubeconfig}, 2, `"web" not found`},
		"a kubeconfig that is missing": {[]string{"--kubeconfig", kubeconfig + "-typo"}, 2, "kubeconfig-typo: no such file"},
		"-n":                           {[]string{"-n", "default"}, 2, `"web" not found`},
		"--namespace":                  {[]string{"--namespace", "default"}, 2, `"web" not found`},
		"--context":                    {[]string{"--context", "down"}, 2, "connection refused"},
		"a context that is missing":    {[]string{"--context", "typo"}, 2, `context "typo" does not exist`},
		"--cluster":                    {[]string{"--context", "down", "--cluster", "up"}, 0, "patched"},
		"--user":                       {[]string{"--user", "stranger"}, 2, "Unauthorized"},
		"-s":                           {[]string{"--context", "down", "-s", admin.Host}, 0, "patched"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { patchWith(t, test.flags...).expect(t, test.exit, test.want) })
	}

	t.Run("audit does not take the context's namespace", func(t *testing.T) {
		other := newSpace(t, nil)
		other.create(configMap("audit-a", "chosen: here"))
		rules := ruleFile(t, mutation("team", labelConfigMaps))
		got := run(t, "", "audit", "--rules", rules, "-l", "chosen=here", "-o", "json")
		expectStale(t, got.expect(t, 1), "ConfigMap "+other.namespace+"/audit-a update")
	})
}

func TestConnectingWithNoKubeconfig(t *testing.T) {
	s := newSpace(t, nil)
	s.create(deployment)
	dir := t.TempDir()
	t.Setenv("KUBECONFIG", filepath.Join(dir, "absent"))
	ca := "--certificate-authority=" + testenv.WriteFile(t, filepath.Join(dir, "ca.crt"), string(cluster.Config.CAData))
	admin := []string{
		"--namespace", s.namespace,
		"--client-certificate", testenv.WriteFile(t, filepath.Join(dir, "admin.crt"), string(cluster.Config.CertData)),
		"--client-key", testenv.WriteFile(t, filepath.Join(dir, "admin.key"), string(cluster.Config.KeyData)),
	}
	server := "--server=" + cluster.Config.Host
	nobody := testenv.FreeAddress(t)

	tests := map[string]struct {
		flags []string
		exit  int
		want  string
	}{
		"--certificate-authority":    {[]string{server, ca}, 0, "patched"},
		"an unknown authority":       {[]string{server}, 2, "failed to verify certificate"},
		"--insecure-skip-tls-verify": {[]string{server, "--insecure-skip-tls-verify"}, 0, "patched"},
		"--tls-server-name":          {[]string{server, ca, "--tls-server-name=other.example"}, 2, "not other.example"},
		"no cluster at the address":  {[]string{"--server=https://" + nobody, ca}, 2, "dial tcp " + nobody + ": connect: connection refused"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { patchWith(t, append(test.flags, admin...)...).expect(t, test.exit, test.want) })
	}

	t.Run("--token", func(t *testing.T) {
		s.create(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}`)
		token, err := s.kubectl("create", "token", "robot")
		testenv.Must(t, err)
		got := patchWith(t, server, ca, "--token", strings.TrimSpace(token))
		got.expect(t, 2, fmt.Sprintf(`User "system:serviceaccount:%s:robot" cannot get`, s.namespace))
	})
}

func TestImpersonation(t *testing.T) {
	s := newSpace(t, nil)
	s.create(deployment)
	flags := []string{"--kubeconfig", s.kubeconfig, "-n", s.namespace, "--as", "ada"}
	patchWith(t, flags...).expect(t, 2, `User "ada" cannot get`)
	patchWith(t, append(flags, "--as-group", "system:masters")...).expect(t, 0, "patched")
}

func TestFlagsThatShapeARequest(t *testing.T) {
	s := newSpace(t, nil)
	s.create(deployment)
	var patchRequest atomic.Pointer[http.Request]
	apiServer := cluster.Handler(t)
	// Over plain HTTP, client-go uses Go's default transport and ignores --disable-compression.
	proxy := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPatch {
			patchRequest.Store(r.Clone(t.Context()))
		}
		apiServer.ServeHTTP(w, r)
	}))
	defer proxy.Close()
	patchWith(t, "--kubeconfig", s.kubeconfig, "-n", s.namespace, "--server", proxy.URL, "--insecure-skip-tls-verify",
		"--request-timeout=77s", "--disable-compression",
		"--as=ada", "--as-uid=1815", "--as-group=system:masters", "--as-group=analysts",
		"--as-user-extra=scope=read", "--as-user-extra=scope=a=b").expect(t, 0, "patched")

	request := patchRequest.Load()
	for header, want := range map[string][]string{
		"Impersonate-User":        {"ada"},
		"Impersonate-Uid":         {"1815"},
		"Impersonate-Group":       {"system:masters", "analysts"},
		"Impersonate-Extra-Scope": {"read", "a=b"},
		"Accept-Encoding":         nil,
	} {
		if diff := cmp.Diff(want, request.Header.Values(header)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", header, diff)
		}
	}
	if got := request.URL.Query().Get("timeout"); got != "1m17s" {
		t.Errorf("the timeout is %q, want 1m17s", got)
	}
}

func TestProxyURL(t *testing.T) {
	s := newSpace(t, nil)
	s.create(deployment)
	proxy := httptest.NewServer(cluster.Handler(t))
	defer proxy.Close()
	// Nothing listens at the server's address, so only the proxy can answer.
	kubeconfig := writeKubeconfig(t, api.Config{})
	server := "http://" + testenv.FreeAddress(t)
	patchWith(t, "--kubeconfig", kubeconfig, "-n", s.namespace, "--server", server, "--proxy-url", proxy.URL).expect(t, 0, "patched")
}

func TestDiscoveryIsCachedWithKubectls(t *testing.T) {
	s := newSpace(t, nil)
	s.create(deployment)
	var discoveries atomic.Int64
	watched := s.watched(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/apis" {
			discoveries.Add(1)
		}
		return false
	})
	discoveriesWith := func(cacheDir string) int64 {
		discoveries.Store(0)
		patchWith(t, "--kubeconfig", watched.kubeconfig, "-n", s.namespace, "--cache-dir", cacheDir).expect(t, 0, "patched")
		return discoveries.Load()
	}

	own := t.TempDir()
	if got := discoveriesWith(own); got != 1 {
		t.Errorf("with an empty cache the API groups were listed %d times, want once", got)
	}
	if got := discoveriesWith(own); got != 0 {
		t.Errorf("with a full cache the API groups were listed %d times", got)
	}

	kubectls := t.TempDir()
	_, err := watched.kubectl("get", "deploy", "--cache-dir", kubectls)
	testenv.Must(t, err)
	if got := discoveriesWith(kubectls); got != 0 {
		t.Errorf("with kubectl's cache the API groups were listed %d times", got)
	}
}

func TestTheCacheIsInKUBECACHEDIR(t *testing.T) {
	s := newSpace(t, nil)
	s.create(deployment)
	cacheDir := t.TempDir()
	t.Setenv("KUBECACHEDIR", cacheDir)
	patchWith(t, "--kubeconfig", s.kubeconfig, "-n", s.namespace).expect(t, 0, "patched")

	server, err := url.Parse(cluster.Config.Host)
	testenv.Must(t, err)
	_, err = os.Stat(filepath.Join(cacheDir, "discovery", server.Hostname()+"_"+server.Port(), "servergroups.json"))
	testenv.Must(t, err)
}
