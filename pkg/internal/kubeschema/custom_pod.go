package kubeschema

import (
	"reflect"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
)

// leadTo returns a type that has last at a path, and anything else beside it.
func leadTo(path fieldpath.Path, last *Type) *Type {
	t := last
	for i, segment := range slices.Backward(path) {
		if segment.Items() {
			// A path to a template starts with a key, so there is a segment before this one.
			t = &Type{Shape: List, Elem: t, Identity: inferredIdentity(path[i-1].Key), HoldsPods: true, Guess: true}
		} else {
			t = &Type{Shape: Struct, Name: "Object", Unknown: Pass, Guess: true, Fields: map[string]*Field{segment.Key: {Type: t}}}
		}
	}
	return t
}

var customPodTemplate = sync.OnceValue(func() *Type {
	return asCustomTemplate(FromGo(reflect.TypeFor[corev1.PodTemplateSpec]()))
})

// asCustomTemplate copies the type of a pod template for use in a custom kind.
func asCustomTemplate(builtin *Type) *Type {
	template := verbatim(builtin)
	template.Guess = true
	template.Unknown = PassUnlessTypo
	template.Child("spec").Unknown = PassUnlessTypo
	return template
}

// verbatim copies a built-in type for use in a custom kind, where the API
// server does not drop zero values, fill in defaults or round quantities.
func verbatim(t *Type) *Type {
	return t.with(func(t *Type) {
		t.RoundsUp = false
		for name, field := range t.Fields {
			t.Fields[name] = &Field{Type: verbatim(field.Type)}
		}
		if t.Elem != nil {
			t.Elem = verbatim(t.Elem)
		}
	})
}

// overlay adds what is known of a built-in type to a CRD's copy of it. CRDs
// often leave out list keys and inner schemas, and cannot state one-of groups.
func overlay(crd, known *Type) *Type {
	switch {
	case crd.Shape == Any:
		return known
	case crd.Shape == Struct && crd.Unknown == Pass && known.Shape == Map:
		// The CRD leaves a map, such as the labels, open to any keys.
		return known
	case crd.Shape == IntOrString && known.Shape == Quantity:
		// A CRD has no other way to describe a quantity.
		return known
	case crd.Shape != known.Shape:
		return crd
	}
	return crd.with(func(t *Type) {
		t.OneOf = known.OneOf
		t.Variants = known.Variants
		t.MaxItems = known.MaxItems
		t.Label = known.Label
		t.Significant = known.Significant
		t.Keys = known.Keys
		t.Model = known.Model
		t.Unavailable = known.Unavailable
		t.prerequisites = known.prerequisites
		t.HoldsPods = known.HoldsPods
		// An item of a set is known by its whole value, which any edit of its template would change.
		if t.Identity == nil || t.HoldsPods && len(t.Identity.Keys) == 0 {
			t.Identity = known.Identity
		}
		if t.Enum == nil {
			t.Enum = known.Enum
		}
		if t.Elem != nil {
			t.Elem = overlay(t.Elem, known.Elem)
		}
		for name, field := range known.Fields {
			if own := crd.Fields[name]; own != nil {
				t.Fields[name] = own.withType(overlay(own.Type, field.Type))
			} else if crd.Unknown == Pass {
				t.Fields[name] = &Field{Type: field.Type}
			}
		}
		if crd.Unknown == Pass && known.Unknown != Pass {
			t.Unknown = PassUnlessTypo
		}
	})
}
