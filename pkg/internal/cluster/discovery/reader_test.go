//go:build !unit

package discovery

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func readerFor(t *testing.T, config *rest.Config) *Reader {
	t.Helper()
	client, err := rest.UnversionedRESTClientFor(dynamic.ConfigFor(config))
	testenv.Must(t, err)
	return NewReader(client)
}

// The API server is the judge in both directions: what is marked as unavailable
// it must drop or refuse, and what is not marked it must store.
func TestUnavailableIsWhatTheAPIServerDoesNotStore(t *testing.T) {
	objects := optionalObjects(t)
	for _, version := range []string{testenv.OldestKubernetes, testenv.NewestKubernetes} {
		// The first is the default. Without OpenAPIEnums, an API server does not say which values it has.
		for _, gates := range []string{"AllAlpha=false", "AllBeta=false,OpenAPIEnums=true"} {
			t.Run(version+" with "+gates, func(t *testing.T) {
				cluster := testenv.StartCluster(t, testenv.Options{Kubernetes: version, APIServerFlags: map[string]string{"feature-gates": gates}})
				reader := readerFor(t, cluster.Config)
				for name, object := range objects {
					marked := unavailableIn(t, reader, object)
					lost := loss(t, cluster, object)
					if (marked == nil) != (lost == nil) {
						t.Errorf("%s:\nthe schema says: %v\nthe API server:  %v", name, marked, lost)
					}
				}
			})
		}
	}
}

func optionalObjects(t *testing.T) map[string]*unstructured.Unstructured {
	t.Helper()
	text, err := os.ReadFile("testdata/optional.yaml")
	testenv.Must(t, err)
	var fixtures struct{ Pods, Objects map[string]map[string]any }
	testenv.Must(t, yaml.UnmarshalStrict(text, &fixtures))

	objects := map[string]*unstructured.Unstructured{}
	for name, object := range fixtures.Objects {
		objects[name] = &unstructured.Unstructured{Object: object}
	}
	for name, spec := range fixtures.Pods {
		if spec["containers"] == nil {
			spec["containers"] = []any{map[string]any{"name": "app", "image": "app"}}
		}
		specText, err := json.Marshal(spec)
		testenv.Must(t, err)
		objects[name+" in a Pod"] = testenv.Object(t, fmt.Sprintf("{apiVersion: v1, kind: Pod, spec: %s}", specText))
		objects[name+" in a Deployment"] = testenv.Object(t, fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment,
			spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: %s}}}`, specText))
	}
	for _, object := range objects {
		object.SetNamespace("default")
		object.SetName("web")
	}
	return objects
}

// unavailableIn returns what would keep a rule from writing the whole object.
func unavailableIn(t *testing.T, reader *Reader, object *unstructured.Unstructured) (unavailable error) {
	t.Helper()
	gvk := object.GroupVersionKind()
	server, err := reader.Read(t.Context(), []kubeschema.GroupKind{gvk.GroupKind()})
	testenv.Must(t, err)
	kind := kubeschema.NewClusterCatalog(server).Kind(gvk.GroupKind())
	report := func(at jsontree.Pointer, err error) {
		if _, is := errors.AsType[kubeschema.UnavailableError](err); !is {
			t.Errorf("%s %s: %v", gvk.Kind, at, err)
		}
		unavailable = errors.Join(unavailable, err)
	}
	merge.Builder{Report: report}.Build(treeOf(t, object), kind.Version(gvk.Version).Type, nil)
	return unavailable
}

// loss says why the API server would not store all of an object, or returns nil.
func loss(t *testing.T, cluster *testenv.Cluster, object *unstructured.Unstructured) error {
	t.Helper()
	stored := object.DeepCopy()
	err := cluster.Client.Create(t.Context(), stored, client.DryRunAll)
	if apierrors.IsInvalid(err) {
		return err
	}
	testenv.Must(t, err)
	if !contains(treeOf(t, stored), treeOf(t, object)) {
		return errors.New("a value is dropped")
	}
	return nil
}

// contains reports whether whole has every value that part has, in the same place.
func contains(whole, part *jsontree.Node) bool {
	if part.IsScalar() {
		return jsontree.Equal(whole, part)
	}
	for _, member := range part.Members() {
		if !contains(whole.Get(member.Key), member.Value) {
			return false
		}
	}
	for i, item := range part.Items() {
		if i >= len(whole.Items()) || !contains(whole.Items()[i], item) {
			return false
		}
	}
	return true
}

func treeOf(t *testing.T, object *unstructured.Unstructured) *jsontree.Node {
	t.Helper()
	tree, err := jsontree.FromValue(object.Object)
	testenv.Must(t, err)
	return tree
}

type roundTripperFunc func(*http.Request) (*http.Response, error)

func (f roundTripperFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func TestRead(t *testing.T) {
	cluster := testenv.StartCluster(t, testenv.Options{})
	pods := []kubeschema.GroupKind{kubeschema.PodKind}

	t.Run("fetches what the kinds need, once", func(t *testing.T) {
		var paths []string
		config := rest.CopyConfig(cluster.Config)
		config.Wrap(func(next http.RoundTripper) http.RoundTripper {
			return roundTripperFunc(func(request *http.Request) (*http.Response, error) {
				paths = append(paths, request.URL.Path)
				return next.RoundTrip(request)
			})
		})
		reader := readerFor(t, config)
		first, err := reader.Read(t.Context(), pods)
		testenv.Must(t, err)
		second, err := reader.Read(t.Context(), pods)
		testenv.Must(t, err)
		if !first.Equal(second) {
			t.Error("the second reading differs, so every rule would be compiled again")
		}
		want := []string{"/version", "/openapi/v3", "/openapi/v3/api/v1", "/metrics", "/version", "/openapi/v3"}
		if diff := cmp.Diff(want, paths); diff != "" {
			t.Errorf("requests (-want +got):\n%s", diff)
		}
	})

	t.Run("gives every kind the cluster's version", func(t *testing.T) {
		kinds := []kubeschema.GroupKind{kubeschema.PodKind, {Group: "example.com", Kind: "Widget"}}
		server, err := readerFor(t, cluster.Config).Read(t.Context(), kinds)
		testenv.Must(t, err)
		for _, kind := range kinds {
			if got := kubeschema.NewClusterCatalog(server).Kind(kind).Versions[0].ClusterMinor; got != int(cluster.Minor) {
				t.Errorf("%s has the minor version %d, want %d", kind, got, cluster.Minor)
			}
		}
	})

	t.Run("reads the document of every built-in kind that is served", func(t *testing.T) {
		var kinds []kubeschema.GroupKind
		for gvk := range cluster.Client.Scheme().AllKnownTypes() {
			if kubeschema.NewCatalog().Kind(gvk.GroupKind()).Builtin && !slices.Contains(kinds, gvk.GroupKind()) {
				kinds = append(kinds, gvk.GroupKind())
			}
		}
		server, err := readerFor(t, cluster.Config).Read(t.Context(), kinds)
		testenv.Must(t, err)
		catalog := kubeschema.NewClusterCatalog(server)
		for _, gk := range kinds {
			for _, version := range catalog.Kind(gk).Versions {
				_, err := cluster.Client.RESTMapper().RESTMapping(gk, version.Name)
				served := err == nil
				if overlaid := version.Type != kubeschema.FromGo(version.Go); overlaid != served {
					t.Errorf("%s %s: served is %t, but overlaid is %t", gk, version.Name, served, overlaid)
				}
			}
		}
	})

	t.Run("needs no right but to metrics, and does without that", func(t *testing.T) {
		user, err := cluster.Environment.AddUser(envtest.User{Name: "nobody"}, nil)
		testenv.Must(t, err)
		server, err := readerFor(t, user.Config()).Read(t.Context(), pods)
		testenv.Must(t, err)
		if len(server.Documents) != 1 || server.DisabledGates != nil {
			t.Errorf("got %d documents and the disabled gates %v, want one and none", len(server.Documents), server.DisabledGates)
		}
	})
}
