package kubeschema

import (
	"maps"
	"reflect"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// customKind describes a kind that is not built in. crd is nil if its CRD is not known.
// Each version whose schema has room for a pod at podPath gets the type of podTemplate there.
func customKind(gk GroupKind, crd *apiextensionsv1.CustomResourceDefinition, podPath fieldpath.Path, podTemplate func() *Type) *Kind {
	kind := &Kind{GroupKind: gk, PodPaths: []fieldpath.Path{podPath}, PodPath: podPath.MapKeys()}
	if crd != nil {
		kind.Resource = crd.Spec.Names.Plural
		kind.Scope = scopeOf(crd)
		kind.Versions = servedVersions(gk, crd)
	}
	if kind.Versions == nil {
		kind.Versions = []Version{{Type: Untyped}}
	}
	containersPath := podPath.Join(fieldpath.Of("spec", AppContainers)...)
	for i := range kind.Versions {
		version := &kind.Versions[i]
		if mayHold(version.Type, containersPath) {
			kind.HasPod = true
			version.Type = overlay(version.Type, leadTo(podPath, podTemplate()))
		}
		if kind.IsKnative() {
			version.Type = omitZeros(version.Type, knativeEncoding())
		}
		version.Type = asResource(gk.Kind, version.Type)
	}
	return kind
}

func scopeOf(crd *apiextensionsv1.CustomResourceDefinition) Scope {
	if crd.Spec.Scope == apiextensionsv1.ClusterScoped {
		return Cluster
	}
	return Namespaced
}

// servedVersions returns the versions of a CRD that are served and have a schema.
func servedVersions(gk GroupKind, crd *apiextensionsv1.CustomResourceDefinition) []Version {
	var versions []Version
	for _, v := range crd.Spec.Versions {
		if !v.Served || v.Schema == nil || v.Schema.OpenAPIV3Schema == nil {
			continue
		}
		versions = append(versions, Version{
			Name:              v.Name,
			Type:              fromOpenAPI(gk.Kind, v.Schema.OpenAPIV3Schema),
			statusSubresource: v.Subresources != nil && v.Subresources.Status != nil,
		})
	}
	return versions
}

// fromOpenAPI returns the type that a CRD's schema describes. name is what messages call it.
func fromOpenAPI(name string, props *apiextensionsv1.JSONSchemaProps) *Type {
	t := &Type{Shape: openAPIShapes[props.Type], OpenAPI: props}
	switch {
	case props.XIntOrString:
		t.Shape = IntOrString
	case t.Shape == List:
		t.Identity = openAPIIdentity(props)
		t.Elem = Untyped
		if props.Items != nil && props.Items.Schema != nil {
			t.Elem = fromOpenAPI(name, props.Items.Schema)
		}
	case t.Shape == Struct && props.AdditionalProperties != nil && props.AdditionalProperties.Schema != nil:
		t.Shape = Map
		t.Elem = fromOpenAPI(name, props.AdditionalProperties.Schema)
	case t.Shape == Struct:
		t.Name = name
		t.Fields = fieldsFromOpenAPI(name, props)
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

func fieldsFromOpenAPI(structName string, props *apiextensionsv1.JSONSchemaProps) map[string]*Field {
	fields := map[string]*Field{}
	for key, property := range props.Properties {
		fieldType := fromOpenAPI(structName+"."+key, &property)
		field := &Field{Type: withBuiltinIdentity(key, fieldType)}
		if fallback := nodeOf(property.Default); !fallback.IsNull() {
			field.Defaulted = true
			field.Default = fallback
		}
		fields[key] = field
	}
	return fields
}

var openAPIShapes = map[string]Shape{
	"boolean": Bool, "integer": Int, "number": Float, "string": String, "array": List, "object": Struct,
}

// openAPIIdentity returns what tells the items of a list apart, or nil if it is one value.
func openAPIIdentity(list *apiextensionsv1.JSONSchemaProps) *Identity {
	if ptr.Deref(list.XListType, "atomic") == "atomic" || list.Items == nil || list.Items.Schema == nil {
		return nil
	}
	identity := &Identity{}
	for _, name := range list.XListMapKeys {
		fallback := list.Items.Schema.Properties[name].Default
		identity.Keys = append(identity.Keys, Key{
			Path:     []string{name},
			Default:  nodeOf(fallback).Text(),
			Optional: fallback != nil,
		})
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
		t.Name = name
		t.Guess = false
		maps.Copy(t.Fields, common.Fields)
	})
}

// mayHold reports whether a value of the type can have something at a path.
func mayHold(t *Type, path fieldpath.Path) bool {
	for _, segment := range path {
		if segment.Items() {
			if t.Shape != List && t.Shape != Any {
				return false
			}
			t = t.Item()
			continue
		}
		if t.Shape == Map {
			return false
		}
		child, err := t.Lookup(segment.Key)
		if err != nil {
			return false
		}
		t = child
	}
	return true
}
