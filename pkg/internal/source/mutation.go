package source

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
)

// Mutation returns an empty Mutation in the form that the cache holds. That is
// untyped, since one object that did not fit the Go type would fail the list of
// them all, and then no rule could change and no replica could start.
func Mutation() *unstructured.Unstructured {
	m := &unstructured.Unstructured{}
	m.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("Mutation"))
	return m
}

// listMutations returns the cache's own objects, which must not be changed.
func listMutations(ctx context.Context, cache client.Reader) ([]unstructured.Unstructured, error) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("MutationList"))
	err := cache.List(ctx, list, client.UnsafeDisableDeepCopy)
	return list.Items, err
}

// revision identifies one spec of one Mutation.
type revision struct {
	uid        types.UID
	generation int64
}

func revisionOf(m *unstructured.Unstructured) revision {
	return revision{m.GetUID(), m.GetGeneration()}
}

func kindsOf(m *unstructured.Unstructured) []schema.GroupKind {
	var kinds []schema.GroupKind
	// Compiling reports whatever is wrong here.
	names, _, _ := unstructured.NestedStringSlice(m.Object, "spec", "match", "kinds")
	for _, name := range names {
		named, _ := schema.ParseKinds(name)
		kinds = append(kinds, named...)
	}
	return kinds
}

func compileMutation(m *unstructured.Unstructured, catalog *schema.Catalog) verdict {
	typed := &v1alpha1.Mutation{}
	typed.Name = m.GetName()
	if err := decodeField(m, "spec", &typed.Spec); err != nil {
		return verdict{err: fmt.Errorf("rule %q: %w", typed.Name, err)}
	}
	return compile(rule.FromObject(typed), catalog)
}

// decodeField goes through JSON, because Kubernetes' converter lets an integer overflow.
func decodeField[T any](m *unstructured.Unstructured, field string, into *T) error {
	text, err := json.Marshal(m.Object[field])
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

// compile blames a panic on the one rule, so that it cannot hold up the others.
func compile(definition rule.Definition, catalog *schema.Catalog) (v verdict) {
	defer func() {
		if cause := recover(); cause != nil {
			v.err = fmt.Errorf("rule %q met an internal error in kubegraft: %v", definition.Name(), cause)
		}
	}()
	compiled, err := rule.Compile(definition, catalog)
	switch {
	case err != nil:
		return verdict{err: err}
	case compiled.Unsupported == nil:
		return verdict{rule: compiled}
	case len(compiled.Kinds) == 0:
		return verdict{err: compiled.Unsupported}
	default:
		return verdict{rule: compiled, err: compiled.Unsupported}
	}
}
