package kubeschema

import (
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// serverDefault is what a real API server, with its usual admission plugins,
// was seen to fill in before it called a webhook.
type serverDefault struct {
	// path is a field of the struct. It is longer, and passes through lists, where
	// a default belongs to a kind rather than to the struct that has the field.
	path string
	// value is JSON, or empty if it depends on the object.
	value       string
	conditional bool
}

// addDefaults gives a struct that is being built the defaults of its model.
func addDefaults(t *Type) {
	for _, row := range upstreamDefaults(modelName(t.Model)) {
		row.addTo(t, strings.Split(row.path, "."))
	}
}

// addTo changes t, and copies the types below it, since other kinds share them.
func (d serverDefault) addTo(t *Type, keys []string) {
	if t.Shape == List {
		t.Elem = t.Elem.with(func(item *Type) { d.addTo(item, keys) })
		return
	}
	field := *t.Fields[keys[0]]
	t.Fields[keys[0]] = &field
	if len(keys) > 1 {
		field.Type = field.Type.with(func(below *Type) { d.addTo(below, keys[1:]) })
		return
	}
	field.Defaulted, field.Conditional = true, d.conditional
	// An alias is a copy of another field, which the probes left out too.
	if d.value != "" && !field.Alias {
		field.Default, _ = jsontree.Parse([]byte(d.value)) // The generator encoded it.
	}
}
