package kubeschema

import (
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

func TestOnlyKnativeDropsZeroValuesFromACustomKindsTemplate(t *testing.T) {
	catalog := NewCatalog()
	for group, want := range map[string]bool{"serving.knative.dev": true, "example.com": false} {
		kind := catalog.Kind(GroupKind{Group: group, Kind: "Service"})
		spec := kind.PodType(kind.Version("v1")).Child("spec")
		variable := spec.Child(AppContainers).Item().Child("env").Item()
		if got := variable.Drops("value", jsontree.NewString("")); got != want {
			t.Errorf("%s: an empty variable is dropped = %t, want %t", kind, got, want)
		}
		// This field is a pointer, so false differs from absent.
		if spec.Drops("enableServiceLinks", jsontree.NewBool(false)) {
			t.Errorf("%s: enableServiceLinks: false is dropped", kind)
		}
	}
}
