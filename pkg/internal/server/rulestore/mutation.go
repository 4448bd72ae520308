package rulestore

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// emptyMutation returns a Mutation in the form that the watch holds. That is
// untyped, since one object that did not fit the Go type would fail the list of
// them all, and then no rule could change and no replica could start.
func emptyMutation() *unstructured.Unstructured {
	m := &unstructured.Unstructured{}
	m.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("Mutation"))
	return m
}

// revision identifies one spec of one object.
type revision struct {
	uid        types.UID
	generation int64
}

func revisionOf(object metav1.Object) revision {
	return revision{object.GetUID(), object.GetGeneration()}
}

func kindsOf(m *unstructured.Unstructured) []kubeschema.GroupKind {
	var kinds []kubeschema.GroupKind
	// Compiling reports whatever is wrong here.
	names, _, _ := unstructured.NestedStringSlice(m.Object, "spec", "match", "kinds")
	for _, name := range names {
		named, _ := kubeschema.ParseKinds(name)
		kinds = append(kinds, named...)
	}
	return kinds
}

func compileMutation(m *unstructured.Unstructured, catalog *kubeschema.Catalog) verdict {
	spec, _ := json.Marshal(m.Object["spec"]) // It was decoded from JSON.
	return compile(rule.FromStored(m.GetName(), spec), catalog)
}
