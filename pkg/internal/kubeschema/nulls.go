package kubeschema

import (
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// NullableFields has the names of the fields that the API server can send as
// null. It is nil for a custom kind, where any may be.
type NullableFields map[string]bool

// Has reports whether a field of that name can be null.
func (n NullableFields) Has(name string) bool { return n == nil || n[name] }

// Nullable returns the fields of the version that can be null.
func (v Version) Nullable() NullableFields {
	if v.Go == nil {
		return nil
	}
	names := NullableFields{}
	names.collect(v.Go, map[reflect.Type]bool{})
	return names
}

// collect adds the nullable fields of t and of every struct below it.
func (n NullableFields) collect(t reflect.Type, seen map[reflect.Type]bool) {
	if canBeNil(t) {
		n.collect(t.Elem(), seen)
		return
	}
	if t.Kind() != reflect.Struct || seen[t] {
		return
	}
	seen[t] = true
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && mayBeNull(field.Type, options) {
			n[name] = true
		}
		n.collect(field.Type, seen)
	}
}

// mayBeNull reports whether a field with the given type and JSON tag options can be
// encoded as null. A time that is not set is null even under omitempty.
func mayBeNull(t reflect.Type, options string) bool {
	if t == reflect.TypeFor[metav1.Time]() || t == reflect.TypeFor[metav1.MicroTime]() {
		return !strings.Contains(options, "omitzero")
	}
	return canBeNil(t) && !strings.Contains(options, "omit")
}

func canBeNil(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map
}
