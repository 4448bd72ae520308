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
	names, seen := NullableFields{}, map[reflect.Type]bool{}
	var search func(reflect.Type)
	search = func(t reflect.Type) {
		if refers(t) {
			search(t.Elem())
		} else if t.Kind() == reflect.Struct && !seen[t] {
			seen[t] = true
			for field := range t.Fields() {
				name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
				if name != "" && mayBeNull(field.Type, options) {
					names[name] = true
				}
				search(field.Type)
			}
		}
	}
	search(v.Go)
	return names
}

// mayBeNull takes the options of a JSON tag. A time that is not set is null even under omitempty.
func mayBeNull(t reflect.Type, options string) bool {
	if t == reflect.TypeFor[metav1.Time]() || t == reflect.TypeFor[metav1.MicroTime]() {
		return !strings.Contains(options, "omitzero")
	}
	return refers(t) && !strings.Contains(options, "omit")
}

func refers(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map
}
