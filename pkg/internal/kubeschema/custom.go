package kubeschema

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

func customKind(gk GroupKind, crd *apiextensionsv1.CustomResourceDefinition, podPath []string, podTemplate func() *Type) *Kind {
	kind := &Kind{GroupKind: gk, PodPath: podPath}
	if crd != nil {
		kind.Resource, kind.Scope = crd.Spec.Names.Plural, Namespaced
		if crd.Spec.Scope == apiextensionsv1.ClusterScoped {
			kind.Scope = Cluster
		}
		for _, v := range crd.Spec.Versions {
			if v.Served && v.Schema != nil && v.Schema.OpenAPIV3Schema != nil {
				kind.Versions = append(kind.Versions, Version{
					Name:              v.Name,
					Type:              fromOpenAPI(gk.Kind, v.Schema.OpenAPIV3Schema),
					statusSubresource: v.Subresources != nil && v.Subresources.Status != nil,
				})
			}
		}
	}
	if kind.Versions == nil {
		kind.Versions = []Version{{Type: Untyped}}
	}
	for i, v := range kind.Versions {
		if mayHold(v.Type, slices.Concat(podPath, []string{"spec", AppContainers})) {
			kind.HasPod, v.Type = true, overlay(v.Type, leadTo(podPath, podTemplate()))
		}
		kind.Versions[i].Type = asResource(gk.Kind, v.Type)
	}
	return kind
}

func fromOpenAPI(name string, props *apiextensionsv1.JSONSchemaProps) *Type {
	t := &Type{Shape: openAPIShapes[props.Type], OpenAPI: props}
	switch {
	case props.XIntOrString:
		t.Shape = IntOrString
	case t.Shape == List:
		t.Elem, t.Identity = Untyped, openAPIIdentity(props)
		if props.Items != nil && props.Items.Schema != nil {
			t.Elem = fromOpenAPI(name, props.Items.Schema)
		}
	case t.Shape == Struct && props.AdditionalProperties != nil && props.AdditionalProperties.Schema != nil:
		t.Shape, t.Elem = Map, fromOpenAPI(name, props.AdditionalProperties.Schema)
	case t.Shape == Struct:
		t.Name, t.Fields = name, map[string]*Field{}
		for key, property := range props.Properties {
			field := &Field{Type: withBuiltinIdentity(key, fromOpenAPI(name+"."+key, &property))}
			if fallback := nodeOf(property.Default); !fallback.IsNull() {
				field.Defaulted, field.Default = true, fallback
			}
			t.Fields[key] = field
		}
		if ptr.Deref(props.XPreserveUnknownFields, false) || props.AdditionalProperties != nil {
			t.Unknown = Pass
		}
		if props.XEmbeddedResource {
			return asResource(name, t)
		}
	}
	for _, value := range props.Enum {
		t.Enum = append(t.Enum, nodeOf(&value).Text())
	}
	return t
}

var openAPIShapes = map[string]Shape{
	"boolean": Bool, "integer": Int, "number": Float, "string": String, "array": List, "object": Struct,
}

func openAPIIdentity(list *apiextensionsv1.JSONSchemaProps) *Identity {
	if ptr.Deref(list.XListType, "atomic") == "atomic" || list.Items == nil || list.Items.Schema == nil {
		return nil
	}
	identity := &Identity{}
	for _, name := range list.XListMapKeys {
		fallback := list.Items.Schema.Properties[name].Default
		identity.Keys = append(identity.Keys, Key{Path: []string{name}, Default: nodeOf(fallback).Text(), Optional: fallback != nil})
	}
	return identity
}

func nodeOf(value *apiextensionsv1.JSON) *jsontree.Node {
	if value == nil {
		return nil
	}
	node, _ := jsontree.Parse(value.Raw) // Null has no bytes, and is read as absent.
	return node
}

// asResource adds the fields that every object has, whatever its CRD says.
func asResource(name string, t *Type) *Type {
	common := FromGo(reflect.TypeFor[metav1.PartialObjectMetadata]())
	if t.Shape != Struct {
		t = &Type{Shape: Struct, Fields: map[string]*Field{}, Unknown: Pass}
	}
	return t.with(func(t *Type) {
		t.Name, t.Guess = name, false
		maps.Copy(t.Fields, common.Fields)
	})
}

// mayHold reports whether a value of the type can have something at keys.
func mayHold(t *Type, keys []string) bool {
	for _, key := range keys {
		if t.Shape == Map {
			return false
		}
		var err error
		if t, err = t.Lookup(key); err != nil {
			return false
		}
	}
	return true
}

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
	template.Unknown, template.Guess = PassUnlessTypo, true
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
	case crd.Shape == Any, crd.Shape == Struct && crd.Unknown == Pass && known.Shape == Map:
		return known
	case crd.Shape == IntOrString && known.Shape == Quantity:
		return known
	case crd.Shape != known.Shape:
		return crd
	}
	return crd.with(func(t *Type) {
		t.OneOf, t.Variants, t.MaxItems, t.Label = known.OneOf, known.Variants, known.MaxItems, known.Label
		t.Significant, t.Keys, t.Model = known.Significant, known.Keys, known.Model
		t.Unavailable = known.Unavailable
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
