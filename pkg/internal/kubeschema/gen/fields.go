//go:build !unit

package main

import (
	"encoding/json"
	"reflect"
	"strings"
)

// object is a JSON object.
type object = map[string]any

// jsonField is a field of a struct, or of one that is inlined in it.
type jsonField struct {
	key string
	// goType is the type of the value or, in a list, of each item. It is never a pointer.
	goType            reflect.Type
	isList, isPointer bool
}

func jsonFields(goType reflect.Type) []jsonField {
	var fields []jsonField
	for goField := range goType.Fields() {
		key, _, _ := strings.Cut(goField.Tag.Get("json"), ",")
		if key == "" && goField.Anonymous {
			fields = append(fields, jsonFields(goField.Type)...)
			continue
		}
		if key == "" || key == "-" {
			continue
		}
		field := jsonField{key: key, goType: goField.Type}
		switch goField.Type.Kind() {
		case reflect.Pointer:
			field.goType, field.isPointer = goField.Type.Elem(), true
		case reflect.Slice:
			field.goType, field.isList = goField.Type.Elem(), true
		}
		fields = append(fields, field)
	}
	return fields
}

// hasFields is false for a struct that JSON has as a scalar, such as a quantity or a time.
func (f jsonField) hasFields() bool {
	return f.goType.Kind() == reflect.Struct && !reflect.PointerTo(f.goType).Implements(reflect.TypeFor[json.Unmarshaler]())
}

// holding returns an object that has just this field, with value as its only item if it is a list.
func (f jsonField) holding(value any) object {
	if f.isList {
		return object{f.key: []any{value}}
	}
	return object{f.key: value}
}

// modelName returns the name of a struct in OpenAPI and in the schema of server-side apply.
func modelName(goType reflect.Type) string {
	model, _ := reflect.TypeAssert[interface{ OpenAPIModelName() string }](reflect.Zero(goType))
	return model.OpenAPIModelName()
}
