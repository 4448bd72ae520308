package kubeschema

import (
	"reflect"
	"sync"

	corev1 "k8s.io/api/core/v1"
)

// leadTo returns a type that has last at keys, and anything else beside it.
func leadTo(keys []string, last *Type) *Type {
	if len(keys) == 0 {
		return last
	}
	return &Type{
		Shape: Struct, Name: "Object", Unknown: Pass, Guess: true,
		Fields: map[string]*Field{keys[0]: {Type: leadTo(keys[1:], last)}},
	}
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
		if t.Identity == nil {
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
