package celpolicy

import (
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/utils/ptr"
	smd "sigs.k8s.io/structured-merge-diff/v6/schema"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// applySchema is what server-side apply knows of the built-in kinds. It takes a while to parse.
var applySchema = sync.OnceValue(func() managedfields.TypeConverter {
	return applyconfigurations.NewTypeConverter(scheme.Scheme)
})

// isAtomic reports whether server-side apply takes the list or the map at a path for one value.
func (t *translator) isAtomic(p path) bool {
	valueType := t.typeOf(p)
	inMetadata := p.hasPrefix(objectPath("metadata"))
	if t.kind.Builtin && !inMetadata {
		return isAtomicInBuiltin(t.kind.WithVersion(t.version.Name).GroupVersion().String(), t.kind.Kind, p)
	}
	if inMetadata {
		return isAtomicInBuiltin(corev1.SchemeGroupVersion.String(), kubeschema.PodKind.Kind, p)
	}
	if valueType.OpenAPI == nil {
		return valueType.Shape == kubeschema.List
	}
	if valueType.Shape == kubeschema.List {
		return ptr.Deref(valueType.OpenAPI.XListType, "atomic") == "atomic"
	}
	return ptr.Deref(valueType.OpenAPI.XMapType, "") == "atomic"
}

func isAtomicInBuiltin(apiVersion, kind string, p path) bool {
	typed, err := applySchema().ObjectToTyped(&unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind}})
	if err != nil {
		return false
	}
	atom, _ := typed.Schema().Resolve(typed.TypeRef())
	for _, s := range p.segments {
		var next smd.TypeRef
		if s.isItem() && atom.List != nil {
			next = atom.List.ElementType
		} else if atom.Map != nil {
			next = atom.Map.ElementType
			if named, found := atom.FindField(s.key); found {
				next = named.Type
			}
		}
		atom, _ = typed.Schema().Resolve(next)
	}
	// A quantity has every shape in that schema.
	if atom.Scalar != nil {
		return false
	}
	return atom.List != nil && atom.List.ElementRelationship == smd.Atomic || atom.Map != nil && atom.Map.ElementRelationship == smd.Atomic
}
