//go:build !unit

package kubeschema

import (
	"os"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// Our tables repeat what the API server's code does, so a real one checks them.
func TestTablesAgreeWithTheAPIServer(t *testing.T) {
	checked := map[verdict]bool{}
	t.Run("newest", func(t *testing.T) {
		cluster, api := startWithEveryFeature(t, testenv.NewestKubernetes)
		t.Run("published enums", func(t *testing.T) { testPublishedEnums(t, cluster.Config) })
		t.Run("enforced enums", func(t *testing.T) { testEnforcedEnums(t, api) })
		t.Run("frozen fields", func(t *testing.T) { testFrozenFields(t, api, int(cluster.Minor), checked) })
		t.Run("frozen name", func(t *testing.T) { testFrozenName(t, api) })
		t.Run("defaults", func(t *testing.T) { testDefaults(t, api) })
	})
	t.Run("oldest", func(t *testing.T) {
		cluster, api := startWithEveryFeature(t, testenv.OldestKubernetes)
		t.Run("published enums", func(t *testing.T) { testPublishedEnums(t, cluster.Config) })
		t.Run("frozen fields", func(t *testing.T) { testFrozenFields(t, api, int(cluster.Minor), checked) })
	})
	testEveryFreezeIsChecked(t, checked)
}

// startWithEveryFeature is needed because the tables cover features and API
// versions that a cluster has to switch on.
func startWithEveryFeature(t *testing.T, version string) (*testenv.Cluster, client.Client) {
	t.Helper()
	cluster := testenv.StartCluster(t, testenv.Options{Kubernetes: version, APIServerFlags: map[string]string{
		"feature-gates":            "AllAlpha=true,AllBeta=true",
		"runtime-config":           "api/all=true",
		"service-cluster-ip-range": "10.0.0.0/24,fd00::/108",
	}})
	return cluster, client.WithFieldValidation(cluster.Client, "Strict")
}

func readFixture(t *testing.T, file string, into any) {
	t.Helper()
	text, err := os.ReadFile(file)
	testenv.Must(t, err)
	testenv.Must(t, yaml.UnmarshalStrict(text, into))
}

// creatable returns a copy of a fixture that the API server will name, unless it has a name.
func creatable(fixture *unstructured.Unstructured) *unstructured.Unstructured {
	object := fixture.DeepCopy()
	if object.GetName() == "" {
		object.SetGenerateName("test-")
	}
	object.SetNamespace("default")
	return object
}
