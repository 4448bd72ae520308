package schema

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
	"github.com/kubegraft/kubegraft/test/testenv"
)

func testDefaults(t *testing.T, api client.Client) {
	var fixtures []*unstructured.Unstructured
	readFixture(t, "testdata/undefaulted.yaml", &fixtures)

	checked := map[string]bool{}
	for _, fixture := range fixtures {
		stored := creatable(fixture)
		testenv.Must(t, api.Create(t.Context(), stored, client.DryRunAll))
		gvk := fixture.GroupVersionKind()
		kind := NewCatalog().Kind(gvk.GroupKind())
		compareDefaults(t, kind.Versions[kind.Version(gvk.Version)].Type, treeOf(t, fixture), treeOf(t, stored), checked)
	}

	for goType, known := range ownFacts {
		for key := range known.defaults {
			if name := FromGo(goType).Name + "." + key; !checked[name] {
				t.Errorf("%s: add an object that lacks it to testdata/undefaulted.yaml", name)
			}
		}
	}
}

// compareDefaults checks every defaulted field that was not sent, and notes its name.
func compareDefaults(t *testing.T, typ *Type, sent, stored *jsontree.Node, checked map[string]bool) {
	t.Helper()
	for i, item := range sent.Items() {
		compareDefaults(t, typ.Item(), item, stored.Items()[i], checked)
	}
	for key, field := range typ.Fields {
		name, got := typ.Name+"."+key, stored.Get(key)
		if field.Defaulted && sent.Get(key) == nil {
			checked[name] = true
			if got == nil || field.Default != nil && !jsontree.Equal(got, field.Default) {
				t.Errorf("%s: the table has the default %s, and the API server stores %s", name, field.Default.JSON(), got.JSON())
			}
		}
		if got != nil {
			compareDefaults(t, field.Type, sent.Get(key), got, checked)
		}
	}
}
