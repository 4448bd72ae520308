package expr

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/common/types"
	admissionv1 "k8s.io/api/admission/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// requestType leaves out what a native policy's request lacks.
var requestType = sync.OnceValue(func() *schema.Type {
	fields := maps.Clone(schema.FromGo(reflect.TypeFor[admissionv1.AdmissionRequest]()).Fields)
	for _, name := range []string{"uid", Object, OldObject} {
		delete(fields, name)
	}
	return &schema.Type{Shape: schema.Struct, Name: "AdmissionRequest", Fields: fields}
})

// Namespace is all that rules can read of a namespace, and so all that a server caches.
type Namespace struct {
	Metadata NamespaceMetadata `json:"metadata"`
}

// NamespaceMetadata is the metadata of a Namespace.
type NamespaceMetadata struct {
	Name        string            `json:"name"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

var namespaceType = schema.FromGo(reflect.TypeFor[Namespace]())

// provider shows schema types to the CEL checker, as it asks for them.
type provider struct {
	types.Provider
	byName map[string]*schema.Type
	names  map[*schema.Type]string
	// byModel has the first type that was seen of each built-in struct.
	byModel map[reflect.Type]*schema.Type
	// hints rewords the checker's messages about fields that were not found.
	hints map[string]string
}

func newProvider(base types.Provider) *provider {
	return &provider{
		Provider: base,
		byName:   map[string]*schema.Type{},
		names:    map[*schema.Type]string{},
		byModel:  map[reflect.Type]*schema.Type{},
		hints:    map[string]string{},
	}
}

func (p *provider) declare(t *schema.Type) *types.Type {
	switch t.Shape {
	case schema.Bool:
		return types.BoolType
	case schema.Int:
		return types.IntType
	case schema.String:
		return types.StringType
	case schema.List:
		return types.NewListType(p.declare(t.Elem))
	case schema.Map:
		return types.NewMapType(types.StringType, p.declare(t.Elem))
	case schema.Struct:
		// One with no fields of its own is a free-form map.
		if len(t.Fields) > 0 {
			return types.NewObjectType(p.name(t))
		}
	}
	return types.DynType
}

// name gives a struct a name that no expression can spell, since none can build one.
func (p *provider) name(t *schema.Type) string {
	// Copies of a built-in struct differ only in their defaults. They must be one
	// type here, or a Pod's containers could not be joined with its initContainers.
	if t.Model != nil && t.OpenAPI == nil {
		if p.byModel[t.Model] == nil {
			p.byModel[t.Model] = t
		}
		t = p.byModel[t.Model]
	}
	if p.names[t] == "" {
		name := "object(" + t.Name + ")"
		for p.byName[name] != nil {
			name += "'"
		}
		p.names[t], p.byName[name] = name, t
	}
	return p.names[t]
}

func (p *provider) FindStructType(name string) (*types.Type, bool) {
	if p.byName[name] == nil {
		return p.Provider.FindStructType(name)
	}
	return types.NewTypeTypeWithParam(types.NewObjectType(name)), true
}

func (p *provider) FindStructFieldType(name, field string) (*types.FieldType, bool) {
	parent := p.byName[name]
	if parent == nil {
		return p.Provider.FindStructFieldType(name, field)
	}
	t, err := parent.Lookup(field)
	if err != nil {
		p.hints[fmt.Sprintf("undefined field '%s'", field)] = err.Error()
		return nil, false
	}
	if t.Guess {
		t = schema.Untyped
	}
	return &types.FieldType{Type: p.declare(t)}, true
}

// fits reports whether a result of this CEL type could be written where want
// describes. What only the value can tell is checked when there is one.
func fits(result *types.Type, want *schema.Type) bool {
	is := func(shapes ...schema.Shape) bool {
		return want.Shape == schema.Any || want.Guess || slices.Contains(shapes, want.Shape)
	}
	switch result.Kind() {
	case types.DynKind, types.TypeParamKind:
		return true
	case types.BoolKind:
		return is(schema.Bool, schema.String)
	case types.IntKind, types.UintKind:
		return is(schema.Int, schema.Float, schema.String, schema.Quantity, schema.IntOrString)
	case types.DoubleKind:
		return is(schema.Float, schema.Quantity)
	case types.StringKind:
		return is(schema.String, schema.Quantity, schema.IntOrString)
	case types.ListKind:
		return is(schema.List) && fits(result.Parameters()[0], want.Item())
	case types.MapKind:
		return is(schema.Struct, schema.Map) && (want.Elem == nil || fits(result.Parameters()[1], want.Elem))
	case types.StructKind:
		return is(schema.Struct, schema.Map) && strings.HasPrefix(result.TypeName(), "object(")
	default:
		return false
	}
}
