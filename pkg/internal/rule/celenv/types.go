package celenv

import (
	"fmt"
	"maps"
	"reflect"
	"strings"
	"sync"

	"github.com/google/cel-go/common/types"
	admissionv1 "k8s.io/api/admission/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// requestType leaves out what a native policy's request lacks.
var requestType = sync.OnceValue(func() *kubeschema.Type {
	fields := maps.Clone(kubeschema.FromGo(reflect.TypeFor[admissionv1.AdmissionRequest]()).Fields)
	for _, name := range []string{"uid", Object, OldObject} {
		delete(fields, name)
	}
	return &kubeschema.Type{Shape: kubeschema.Struct, Name: "AdmissionRequest", Fields: fields}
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

var namespaceType = kubeschema.FromGo(reflect.TypeFor[Namespace]())

// provider shows the types of kubeschema to the CEL checker, as it asks for them.
type provider struct {
	types.Provider
	byName map[string]*kubeschema.Type
	names  map[*kubeschema.Type]string
	// byModel has the first type that was seen of each built-in struct.
	byModel map[reflect.Type]*kubeschema.Type
	// variables are the fields of variablesType.
	variables []*Declaration
	// hints rewords the checker's messages about fields that were not found.
	hints map[string]string
}

func newProvider(base types.Provider) *provider {
	return &provider{
		Provider: base,
		byName:   map[string]*kubeschema.Type{},
		names:    map[*kubeschema.Type]string{},
		byModel:  map[reflect.Type]*kubeschema.Type{},
		hints:    map[string]string{},
	}
}

func (p *provider) declare(t *kubeschema.Type) *types.Type {
	switch t.Shape {
	case kubeschema.Bool:
		return types.BoolType
	case kubeschema.Int:
		return types.IntType
	case kubeschema.String:
		return types.StringType
	case kubeschema.List:
		return types.NewListType(p.declare(t.Elem))
	case kubeschema.Map:
		return types.NewMapType(types.StringType, p.declare(t.Elem))
	case kubeschema.Struct:
		// One with no fields of its own is a free-form map.
		if len(t.Fields) > 0 {
			return types.NewObjectType(p.name(t))
		}
	}
	return types.DynType
}

// TypeName returns the name by which CEL knows a struct. No expression can spell it, since
// no expression may build such a struct.
func TypeName(structName string) string { return "object(" + structName + ")" }

// name is TypeName, made distinct where two structs have one name.
func (p *provider) name(t *kubeschema.Type) string {
	// Copies of a built-in struct differ only in their defaults. They must be one
	// type here, or a Pod's containers could not be joined with its initContainers.
	if t.Model != nil && t.OpenAPI == nil {
		if p.byModel[t.Model] == nil {
			p.byModel[t.Model] = t
		}
		t = p.byModel[t.Model]
	}
	if p.names[t] == "" {
		name := TypeName(t.Name)
		for p.byName[name] != nil {
			name += "'"
		}
		p.names[t] = name
		p.byName[name] = t
	}
	return p.names[t]
}

func (p *provider) FindStructType(name string) (*types.Type, bool) {
	if p.byName[name] == nil && name != variablesType.TypeName() {
		return p.Provider.FindStructType(name)
	}
	return types.NewTypeTypeWithParam(types.NewObjectType(name)), true
}

func (p *provider) FindStructFieldType(name, field string) (*types.FieldType, bool) {
	if name == variablesType.TypeName() {
		return p.findVariable(field)
	}
	parent := p.byName[name]
	if parent == nil {
		return p.Provider.FindStructFieldType(name, field)
	}
	t, err := parent.Lookup(field)
	if err != nil {
		p.hints[undefinedField(field)] = err.Error()
		return nil, false
	}
	if t.Guess {
		t = kubeschema.Untyped
	}
	return &types.FieldType{Type: p.declare(t)}, true
}

func undefinedField(field string) string { return fmt.Sprintf("undefined field '%s'", field) }

func (p *provider) findVariable(name string) (*types.FieldType, bool) {
	var names []string
	for _, d := range p.variables {
		switch {
		case d.Name != name:
			names = append(names, d.Name)
		case d.Object != nil:
			return &types.FieldType{Type: p.declare(d.Object)}, true
		default:
			return &types.FieldType{Type: p.adopt(d.Expression.Checked.OutputType(), d.Expression.structs)}, true
		}
	}
	p.hints[undefinedField(name)] = fmt.Sprintf("unknown variable %q; those declared before this are %s", name, strings.Join(names, ", "))
	return nil, false
}

// structsIn returns the structs that a type names.
func (p *provider) structsIn(t *types.Type) map[string]*kubeschema.Type {
	structs := map[string]*kubeschema.Type{}
	if named := p.byName[t.TypeName()]; named != nil {
		structs[t.TypeName()] = named
	}
	for _, parameter := range t.Parameters() {
		maps.Copy(structs, p.structsIn(parameter))
	}
	return structs
}

// adopt returns a type that another provider made, with this one's names for its structs.
func (p *provider) adopt(t *types.Type, structs map[string]*kubeschema.Type) *types.Type {
	if named := structs[t.TypeName()]; named != nil {
		return p.declare(named)
	}
	var parameters []*types.Type
	for _, parameter := range t.Parameters() {
		parameters = append(parameters, p.adopt(parameter, structs))
	}
	switch {
	case t.Kind() == types.ListKind:
		return types.NewListType(parameters[0])
	case t.Kind() == types.MapKind:
		return types.NewMapType(parameters[0], parameters[1])
	case t.TypeName() == types.OptionalType.TypeName():
		return types.NewOptionalType(parameters[0])
	default:
		return t
	}
}
