package replay

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	jsonpatch "github.com/evanphx/json-patch/v5"
	kjson "sigs.k8s.io/json"
)

// Region is a part of an object that Kubernetes decodes into a Go type.
type Region struct {
	// Path has map keys, and EveryItem for each list on the way.
	Path []string
	Type reflect.Type
}

// EveryItem stands for any index in a Region's path. No patch may have it as a key.
const EveryItem = ""

var unescape = strings.NewReplacer("~1", "/", "~0", "~")

func checkOperation(operation jsonpatch.Operation, regions []Region) error {
	pointer, err := operation.Path()
	if err != nil {
		return ErrMalformed
	}
	path := strings.Split(pointer, "/")[1:]
	for i, token := range path {
		if strings.Contains(token, "~") {
			path[i] = unescape.Replace(token)
		}
	}
	// The API server's applier differs from ours on the root and on empty keys.
	if len(path) == 0 || slices.Contains(path, "") {
		return ErrMalformed
	}
	switch operation.Kind() {
	case "remove":
		return nil
	case "add", "replace":
	default:
		return ErrMalformed
	}
	value, hasValue := operation["value"]
	if !hasValue {
		return ErrMalformed
	}
	if value == nil {
		return nil // It is null.
	}
	for _, region := range regions {
		if !region.accepts(path, *value) {
			return ErrWrongType
		}
	}
	return nil
}

// accepts reports whether the part of a write that falls in the region decodes.
func (r Region) accepts(path []string, value json.RawMessage) bool {
	shared := min(len(path), len(r.Path))
	leadsOn := func(token, inRegion string) bool { return token == inRegion || inRegion == EveryItem }
	if !slices.EqualFunc(path[:shared], r.Path[:shared], leadsOn) {
		return true
	}
	if shared < len(r.Path) {
		return Region{Path: r.Path[shared:], Type: r.Type}.acceptsAbove(value)
	}
	// A write inside the region: go down in the region's type to the place that is written.
	t := r.Type
	for _, token := range path[shared:] {
		t = typeBelow(t, token)
		if t == nil {
			return true // A field that we do not know passes through.
		}
	}
	err := kjson.UnmarshalCaseSensitivePreserveInts(value, reflect.New(t).Interface())
	return err == nil
}

// acceptsAbove goes down in a value that is written at the start of the region's path, to the parts that are in the region.
func (r Region) acceptsAbove(value json.RawMessage) bool {
	below := Region{Path: r.Path[1:], Type: r.Type}
	if r.Path[0] == EveryItem {
		var items []json.RawMessage
		err := json.Unmarshal(value, &items)
		return err == nil && !slices.ContainsFunc(items, func(item json.RawMessage) bool { return !below.accepts(nil, item) })
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(value, &members); err != nil {
		return false
	}
	member := members[r.Path[0]]
	return member == nil || below.accepts(nil, member)
}

func typeBelow(t reflect.Type, token string) reflect.Type {
	switch t.Kind() {
	case reflect.Pointer:
		return typeBelow(t.Elem(), token)
	case reflect.Map, reflect.Slice:
		return t.Elem()
	case reflect.Struct:
		return fieldTypes(t)[token]
	default:
		return nil
	}
}

// structFields caches the results of fieldTypes.
var structFields sync.Map

// fieldTypes returns the type of each field of a struct by its key in JSON, inlined fields included.
func fieldTypes(t reflect.Type) map[string]reflect.Type {
	if known, ok := structFields.Load(t); ok {
		return known.(map[string]reflect.Type)
	}
	fields := map[string]reflect.Type{}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			fields[name] = field.Type
		} else if field.Anonymous && field.Type.Kind() == reflect.Struct {
			maps.Copy(fields, fieldTypes(field.Type))
		}
	}
	structFields.Store(t, fields)
	return fields
}
