//go:build !unit

package main

import (
	"encoding/json"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// place is a path of keys, which passes through lists, below a struct.
type place struct {
	model, path string
}

func (p place) below(key string) place {
	return place{p.model, strings.TrimPrefix(p.path+"."+key, ".")}
}

// observation is what the API server made of one field in the probes that left it out.
type observation struct {
	field jsonField
	// inStruct is the field's place below the struct that has it.
	inStruct place
	// values has the JSON of each value that was filled in.
	values sets.Set[string]
	// leftAbsent is set if some probe got no value.
	leftAbsent bool
}

// observations are by the field's place below a kind, or below a pod template.
type observations map[place]*observation

// compare notes each field that a struct lacked as it was sent, here and further down.
func (o observations) compare(at place, goType reflect.Type, sent, admitted object) {
	isWholeObject := at.path == ""
	if goType == podTemplateType {
		at = place{model: modelName(goType)}
	}
	for _, field := range jsonFields(goType) {
		// The request brings an object's kind and name, and the registry resets its status.
		if isWholeObject && (isEnvelope(goType, field) || field.key == "status") {
			continue
		}
		was, is := sent[field.key], admitted[field.key]
		if was == nil {
			o.note(at, goType, field, is)
		}
		if !field.hasFields() {
			continue
		}
		if field.isList {
			// Only the item that was sent shows what an item gets. A plugin may have added others after it.
			was, is = firstItem(was), firstItem(is)
			if was == nil {
				continue
			}
		}
		sentFields, _ := was.(object)
		if admittedFields, present := is.(object); present {
			o.compare(at.below(field.key), field.goType, sentFields, admittedFields)
		}
	}
}

func firstItem(list any) any {
	if items, _ := list.([]any); len(items) > 0 {
		return items[0]
	}
	return nil
}

func (o observations) note(at place, holder reflect.Type, field jsonField, value any) {
	seen := o[at.below(field.key)]
	if seen == nil {
		seen = &observation{field: field, inStruct: place{modelName(holder), field.key}, values: sets.New[string]()}
		o[at.below(field.key)] = seen
	}
	if value == nil {
		seen.leftAbsent = true
		return
	}
	text, _ := json.Marshal(value) // It was decoded from JSON.
	seen.values.Insert(string(text))
}

// serverDefault is a row of the generated table. The zero value is no default.
type serverDefault struct {
	filled, conditional bool
	// value is JSON, or empty if it depends on the object.
	value string
}

func (o *observation) serverDefault() serverDefault {
	// A scalar without omitempty is written out as its zero, which the Go type already says.
	onlyZeros := !o.field.isPointer && sets.New(`""`, "0", "false").IsSuperset(o.values)
	if o.values.Len() == 0 || onlyZeros {
		return serverDefault{}
	}
	found := serverDefault{filled: true, conditional: o.leftAbsent}
	switch {
	case o.field.hasFields() && !o.field.isList:
		found.value = "{}" // Its fields have been observed too, and get rows of their own.
	case o.field.goType == reflect.TypeFor[metav1.Time]():
		// It is the time of the request, even if all the probes were sent in one second.
	case o.values.Len() == 1:
		found.value = o.values.UnsortedList()[0]
	}
	return found
}
