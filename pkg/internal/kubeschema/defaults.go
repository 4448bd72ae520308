package kubeschema

import (
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// serverDefault is what a real API server, with its usual admission plugins,
// was seen to fill in before it called a webhook.
type serverDefault struct {
	// path is usually the name of a field of the struct. Some defaults apply only within
	// one kind, such as those that a Pod gets and a pod template does not. Their path
	// starts further up, has several keys joined by dots, and passes through lists.
	path string
	// value is JSON, or empty if it depends on the object.
	value string
	// conditional is as Field.Conditional.
	conditional bool
}

// addDefaults gives a struct that is being built the defaults of its model.
func addDefaults(t *Type) {
	for _, row := range upstreamDefaults(modelName(t.Model)) {
		row.addTo(t, strings.Split(row.path, "."))
	}
}

// addTo records the default in the field that keys lead to. It changes t in place,
// but copies the types below it, since other kinds share them.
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
	field.Defaulted = true
	field.Conditional = d.conditional
	// An alias has no fixed default. The generator saw a value there only because the
	// API server copied the default of the other field.
	if d.value != "" && !field.Alias {
		field.Default, _ = jsontree.Parse([]byte(d.value)) // The generator encoded it.
	}
}
