//go:build !unit

package kubeschema

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// The table was made from objects that never got past admission. These are valid ones, as stored.
func testDefaults(t *testing.T, api client.Client) {
	var fixtures []*unstructured.Unstructured
	readFixture(t, "testdata/undefaulted.yaml", &fixtures)

	for _, fixture := range fixtures {
		object := creatable(fixture)
		testenv.Must(t, api.Create(t.Context(), object, client.DryRunAll))
		gvk := fixture.GroupVersionKind()
		kind := NewCatalog().Kind(gvk.GroupKind())
		typ, sent, stored := kind.Version(gvk.Version).Type, treeOf(t, fixture), treeOf(t, object)
		compareDefaults(t, typ, sent, stored)

		// The registry goes on to give a Service its addresses, and a Job its selector.
		if gvk.Kind != "Service" && gvk.Kind != "Job" && !typ.SameField("spec", sent.Get("spec"), stored.Get("spec")) {
			t.Errorf("%s: the table does not explain how %s became %s", gvk.Kind, sent.Get("spec").JSON(), stored.Get("spec").JSON())
		}
	}
}

// compareDefaults checks every defaulted field that was not sent.
func compareDefaults(t *testing.T, typ *Type, sent, stored *jsontree.Node) {
	t.Helper()
	for i, item := range sent.Items() {
		compareDefaults(t, typ.Item(), item, stored.Items()[i])
	}
	for key, field := range typ.Fields {
		got := stored.Get(key)
		if field.Defaulted && sent.Get(key) == nil {
			missing := got == nil && !field.Conditional
			differs := got != nil && field.Default != nil && field.Type.Shape != Struct && !jsontree.Equal(got, field.Default)
			if missing || differs {
				t.Errorf("%s.%s: the table has the default %s, and the API server stores %s", typ.Name, key, field.Default.JSON(), got.JSON())
			}
		}
		if got != nil {
			compareDefaults(t, field.Type, sent.Get(key), got)
		}
	}
}
