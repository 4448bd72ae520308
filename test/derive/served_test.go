//go:build !unit

// Package derive_test holds kubegraft derive to what a real API server adds to a manifest.
package derive_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubegraft/kubegraft/pkg/cli"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func TestServedObjects(t *testing.T) {
	cluster := testenv.StartCluster(t, testenv.Options{})
	namespace := cluster.Namespace(t, nil)
	manifests, err := os.ReadFile("testdata/manifests.yaml")
	testenv.Must(t, err)

	for text := range strings.SplitSeq(string(manifests), "---\n") {
		manifest := testenv.Object(t, text)
		t.Run(manifest.GetKind(), func(t *testing.T) {
			served := manifest.DeepCopy()
			served.SetNamespace(namespace)
			testenv.Must(t, cluster.Client.Create(t.Context(), served))
			if rule := derive(t, manifest, served) + derive(t, served, manifest); rule != "" {
				t.Fatalf("what the API server added became a rule:\n%s", rule)
			}

			want := derive(t, manifest, annotated(manifest))
			for _, got := range []string{derive(t, manifest, annotated(served)), derive(t, served, annotated(manifest)), derive(t, served, annotated(served))} {
				if got != want || got == "" {
					t.Errorf("got\n%s\nwant\n%s", got, want)
				}
			}
		})
	}
}

func annotated(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	object.SetAnnotations(map[string]string{"team": "shop"})
	return object
}

func derive(t *testing.T, before, after *unstructured.Unstructured) string {
	t.Helper()
	args := []string{"derive"}
	for _, object := range []*unstructured.Unstructured{before, after} {
		text, err := object.MarshalJSON()
		testenv.Must(t, err)
		args = append(args, testenv.WriteFile(t, filepath.Join(t.TempDir(), "object.json"), string(text)))
	}
	var stdout, stderr bytes.Buffer
	if err := cli.Run(t.Context(), args, cli.Streams{Out: &stdout, Err: &stderr}); err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	return stdout.String()
}
