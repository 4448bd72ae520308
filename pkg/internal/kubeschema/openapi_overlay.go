package kubeschema

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
)

// documentOverlay makes copies of built-in types that agree with one Document.
// What only the built-in type has is marked as unavailable, and what only the
// document has is added.
type documentOverlay struct {
	document      *Document
	disabledGates sets.Set[string]
	structs       map[overlaidStruct]*Type
}

// overlaidStruct identifies a Struct that has been made. builtin is nil for one that only the document has.
type overlaidStruct struct {
	builtin *Type
	model   string
}

func newDocumentOverlay(document *Document, disabledGates sets.Set[string]) *documentOverlay {
	return &documentOverlay{document: document, disabledGates: disabledGates, structs: map[overlaidStruct]*Type{}}
}

// overlayType returns a built-in type as a model describes it. That is the same type if they agree on a scalar.
func (o *documentOverlay) overlayType(builtin *Type, m *model) *Type {
	if m == nil {
		return builtin
	}
	switch builtin.Shape {
	case Struct:
		return o.overlayStruct(builtin, m.reference())
	case List:
		return withElem(builtin, o.overlayType(builtin.Elem, m.Items))
	case Map:
		return withElem(builtin, o.overlayType(builtin.Elem, m.AdditionalProperties))
	default:
		return withEnum(builtin, m.Enum)
	}
}

// withEnum adds the values that a cluster publishes to a built-in enum, and marks those
// that it does not publish as unavailable. It does so only if both list values: a side
// that does not restrict the field says nothing about what the other lacks.
func withEnum(builtin *Type, published []string) *Type {
	if builtin.Enum == nil || published == nil || slices.Equal(builtin.Enum, published) {
		return builtin
	}
	return builtin.with(func(t *Type) {
		t.Enum = sets.List(sets.New(builtin.Enum...).Insert(published...))
		for _, value := range builtin.Enum {
			// An empty value stands for an absent one, which no cluster lacks.
			if value != "" && !slices.Contains(published, value) {
				t.markUnavailable(value, fmt.Sprintf("this cluster lacks the value %q", value))
			}
		}
	})
}

// overlayStruct returns a built-in Struct as the model of that name describes it.
func (o *documentOverlay) overlayStruct(builtin *Type, name string) *Type {
	m := o.document.models[name]
	if m == nil || len(m.Properties) == 0 {
		return builtin
	}
	key := overlaidStruct{builtin, name}
	if t := o.structs[key]; t != nil {
		return t
	}
	t := builtin.clone()
	// The type is recorded before its fields are made, since one may lead back to it.
	o.structs[key] = t
	for fieldName, field := range builtin.Fields {
		property := m.Properties[fieldName]
		if property == nil {
			t.markUnavailable(fieldName, fmt.Sprintf("this cluster lacks the field %q", fieldName))
			continue
		}
		t.setFieldType(fieldName, o.overlayType(field.Type, property))
	}
	for fieldName, property := range m.Properties {
		if builtin.Fields[fieldName] == nil {
			t.Fields[fieldName] = &Field{Type: o.newType(property)}
		}
	}
	t.markGated(name, o.disabledGates)
	return t
}

// newType returns the type of a value that only the document knows.
func (o *documentOverlay) newType(reference *model) *Type {
	m := o.document.resolve(reference)
	if m == nil {
		return Untyped
	}
	name := reference.reference()
	switch {
	case name == resource.Quantity{}.OpenAPIModelName():
		return &Type{Shape: Quantity}
	case name == intstr.IntOrString{}.OpenAPIModelName():
		return &Type{Shape: IntOrString}
	case m.Type == "array":
		return &Type{Shape: List, Elem: o.newType(m.Items), Identity: m.identity()}
	case m.AdditionalProperties != nil:
		return &Type{Shape: Map, Elem: o.newType(m.AdditionalProperties)}
	case m.Type == "object":
		return o.newStruct(name, m)
	default:
		return &Type{Shape: openAPIShapes[m.Type], Enum: m.Enum}
	}
}

func (o *documentOverlay) newStruct(name string, m *model) *Type {
	if name == "" || len(m.Properties) == 0 {
		return Untyped
	}
	key := overlaidStruct{model: name}
	if t := o.structs[key]; t != nil {
		return t
	}
	t := &Type{Shape: Struct, Name: name[strings.LastIndex(name, ".")+1:], Fields: map[string]*Field{}}
	// A field that leads back to this struct is left untyped, since a pod template
	// is copied in full for custom kinds, and a cycle would have no end.
	o.structs[key] = Untyped
	for fieldName, property := range m.Properties {
		t.Fields[fieldName] = &Field{Type: o.newType(property)}
	}
	o.structs[key] = t
	return t
}

// identity returns what tells the items of a list apart, or nil if it is one value.
func (m *model) identity() *Identity {
	if m.ListType != "map" && m.ListType != "set" {
		return nil
	}
	identity := &Identity{}
	for _, key := range m.ListMapKeys {
		identity.Keys = append(identity.Keys, Key{Path: []string{key}})
	}
	return identity
}
