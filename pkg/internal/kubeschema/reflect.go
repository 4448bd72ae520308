package kubeschema

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// goTypes has the Type of each Go type that has been asked for, so that each is built once.
var goTypes = struct {
	sync.Mutex
	built map[reflect.Type]*Type
}{built: map[reflect.Type]*Type{}}

// FromGo returns the type of a Kubernetes API struct.
func FromGo(goType reflect.Type) *Type {
	goTypes.Lock()
	defer goTypes.Unlock()
	return fromGo(goType)
}

func fromGo(goType reflect.Type) *Type {
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	if t := goTypes.built[goType]; t != nil {
		return t
	}
	t := &Type{Shape: shapeOf(goType)}
	switch t.Shape {
	case Struct:
		// The type is recorded before its fields are built, since one may lead back to it.
		goTypes.built[goType] = t
		t.Name = goType.Name()
		t.Model = goType
		t.Fields = map[string]*Field{}
		t.Significant = ownFacts[goType].significant
		addFields(t, goType, modelName(goType))
		addDefaults(t)
		addReleases(t, goType)
		addGates(t)
	case List:
		t.Elem = fromGo(goType.Elem())
		t.Identity = naturalIdentity(goType.Elem())
	case Map:
		t.Elem = fromGo(goType.Elem())
		if goType == reflect.TypeFor[corev1.ResourceList]() {
			t.Elem = &Type{Shape: Quantity, RoundsUp: true}
		}
	case Int, IntOrString, String:
		if goType.Kind() == reflect.String {
			t.Enum = typeEnum(goType)
			addReleases(t, goType)
		} else {
			t.Go = goType
		}
	}
	goTypes.built[goType] = t
	return t
}

func shapeOf(goType reflect.Type) Shape {
	switch goType {
	case reflect.TypeFor[resource.Quantity]():
		return Quantity
	case reflect.TypeFor[intstr.IntOrString]():
		return IntOrString
	case reflect.TypeFor[[]byte](), reflect.TypeFor[metav1.Time](), reflect.TypeFor[metav1.MicroTime](), reflect.TypeFor[metav1.Duration]():
		return String
	}
	if reflect.PointerTo(goType).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return Any
	}
	switch goType.Kind() {
	case reflect.Bool:
		return Bool
	case reflect.Int, reflect.Int32, reflect.Int64:
		return Int
	case reflect.Float64:
		return Float
	case reflect.String:
		return String
	case reflect.Slice:
		return List
	case reflect.Map:
		return Map
	case reflect.Struct:
		return Struct
	default:
		return Any
	}
}

func modelName(goType reflect.Type) string {
	if model, ok := reflect.TypeAssert[interface{ OpenAPIModelName() string }](reflect.Zero(goType)); ok {
		return model.OpenAPIModelName()
	}
	return ""
}

// qualifiedName is how the generated tables name a Go type.
func qualifiedName(goType reflect.Type) string { return goType.PkgPath() + "." + goType.Name() }

// addFields adds the fields of a struct, and of those inlined in it, to t.
func addFields(t *Type, goType reflect.Type, model string) {
	facts := ownFacts[goType]
	var names []string
	for goField := range goType.Fields() {
		name, options, _ := strings.Cut(goField.Tag.Get("json"), ",")
		if name == "" && goField.Anonymous {
			addFields(t, goField.Type, model)
			continue
		}
		if name == "" || name == "-" {
			continue
		}
		kind := goField.Type.Kind()
		field := &Field{
			Type:      fromGo(goField.Type),
			OmitsZero: strings.Contains(options, "omitempty") && kind != reflect.Pointer && kind != reflect.Struct,
		}
		field.FillsZero = !field.OmitsZero && kind != reflect.Pointer && field.Type.hasZeroScalar()
		if keys, ok := upstreamListKeys[model+"."+name]; ok {
			field.Type = field.Type.with(func(list *Type) { list.Identity = &Identity{Keys: keys} })
		}
		if values := fieldEnum(structField{goType, name}, field); !slices.Equal(values, field.Type.Enum) {
			field.Type = field.Type.with(func(scalar *Type) { scalar.Enum = values })
		}
		facts.describe(name, field)
		t.Fields[name] = field
		names = append(names, name)
	}
	t.OneOf = append(t.OneOf, facts.oneOf...)
	if facts.union {
		t.OneOf = append(t.OneOf, names)
	}
	if facts.variants != nil {
		t.Variants = facts.variants
	}
}

// hasZeroScalar reports whether Go's zero value of the type is false, 0 or "" in JSON.
func (t *Type) hasZeroScalar() bool {
	isPlainString := t.Shape == String && t.Go == nil
	return isPlainString || t.Shape == Bool || t.Shape == Int || t.Shape == IntOrString
}
