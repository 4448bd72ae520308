package docs_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/test/helpers/policies"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// A cluster is one that a page asks for with the comment <!-- cluster [empty] [policies] [context=NAME] -->.
type cluster struct {
	context string
	empty   bool // kubegraft is not installed.
	// policies has the API server run MutatingAdmissionPolicies.
	policies bool
}

func parseCluster(words []string) (cluster, error) {
	c := cluster{context: "test"}
	for _, word := range words {
		name, isContext := strings.CutPrefix(word, "context=")
		switch {
		case isContext:
			c.context = name
		case word == "empty":
			c.empty = true
		case word == "policies":
			c.policies = true
		default:
			return c, fmt.Errorf("a cluster takes the words empty, policies and context=NAME, not %q", word)
		}
	}
	return c, nil
}

// connect starts a page's clusters, and gives the shell a kubeconfig in which the first is the current context.
func (s *shell) connect(t *testing.T, clusters []cluster) {
	t.Helper()
	if len(clusters) == 0 {
		return
	}
	file := filepath.Join(t.TempDir(), "kubeconfig")
	s.env = append(s.env, "KUBECONFIG="+file)
	kubeconfig := api.NewConfig()
	kubeconfig.CurrentContext = clusters[0].context
	for _, c := range clusters {
		if kubeconfig.Contexts[c.context] != nil {
			t.Fatalf("two clusters have the context %s", c.context)
		}
		options := testenv.Options{RunKubegraftPods: true}
		if c.policies {
			options.APIServerFlags = policies.APIServerFlags
		}
		started := testenv.StartCluster(t, options)
		admin := started.Config
		kubeconfig.Clusters[c.context] = &api.Cluster{Server: strings.TrimSuffix(admin.Host, "/"), CertificateAuthorityData: admin.CAData}
		kubeconfig.AuthInfos[c.context] = &api.AuthInfo{ClientCertificateData: admin.CertData, ClientKeyData: admin.KeyData}
		kubeconfig.Contexts[c.context] = &api.Context{Cluster: c.context, AuthInfo: c.context}
		testenv.Must(t, clientcmd.WriteToFile(*kubeconfig, file))
		if !c.empty {
			s.install(t, c.context, started)
		}
	}
}

// install does what docs/install.md says, and waits until the default preset is in force.
func (s *shell) install(t *testing.T, context string, c *testenv.Cluster) {
	t.Helper()
	testenv.Must(t, s.setUp(t, "helm upgrade --install kubegraft deploy/helm/kubegraft "+
		"--namespace kubegraft-system --create-namespace --wait --kube-context "+context))
	testenv.Eventually(t, func() error {
		probe := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "probe"},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "probe", Image: "any"}}},
		}
		if err := c.Client.Create(t.Context(), probe, client.DryRunAll); err != nil {
			return err
		}
		if probe.Spec.DNSConfig == nil {
			return errors.New("the webhook has not changed a Pod")
		}
		return nil
	})
}
