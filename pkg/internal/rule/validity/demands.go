package validity

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Demands say what sorts of constraint there are on a field. They are for code that
// cannot run the checks, such as an exported policy, and must keep clear of them.
type Demands struct {
	Required bool
	// Formatted is set if only some values of the field's type are valid.
	Formatted bool
	// Related is set if the field is checked together with others, or as a whole.
	Related bool
}

// DemandsOn returns the demands that a struct makes on one of its fields.
func DemandsOn(t *kubeschema.Type, key string) Demands {
	rules := constraintsByModel()[t.Model]
	demands := Demands{
		Required:  slices.Contains(rules.required, key),
		Formatted: rules.formats[key] != nil,
		Related:   slices.ContainsFunc(rules.checks, func(c check) bool { return c.isAffectedBy([]string{key}) }),
	}
	if t.OpenAPI != nil {
		demands.Required = demands.Required || slices.Contains(t.OpenAPI.Required, key)
		demands.Related = demands.Related || relatesParts(t.OpenAPI)
	}
	// As in a built-in kind, what a list or a map asks of its items counts for the field.
	for value := t.Child(key); value != nil && value.OpenAPI != nil; value = value.Elem {
		demands.Formatted = demands.Formatted || hasFormat(value.OpenAPI)
		demands.Related = demands.Related || relatesParts(value.OpenAPI)
	}
	return demands
}

func relatesParts(props *apiextensionsv1.JSONSchemaProps) bool {
	// An integer or string is spelt with anyOf, which then relates nothing.
	combines := !props.XIntOrString && (len(props.AllOf)+len(props.AnyOf)+len(props.OneOf) > 0 || props.Not != nil)
	counts := props.MinItems != nil || props.MaxItems != nil || props.MinProperties != nil || props.MaxProperties != nil
	return combines || counts || len(props.XValidations) > 0
}

func hasFormat(props *apiextensionsv1.JSONSchemaProps) bool {
	ofText := props.Pattern != "" || props.MinLength != nil || props.MaxLength != nil
	ofNumber := props.Minimum != nil || props.Maximum != nil || props.MultipleOf != nil
	return ofText || ofNumber || props.Format != ""
}

// IsForLinuxOnly reports whether a field of a struct is one that a Windows pod cannot have.
func IsForLinuxOnly(t *kubeschema.Type, key string) bool {
	foreign := foreignByOS[corev1.Windows]
	switch t.Model {
	case podSpecModel:
		return slices.Contains(foreign.spec, key)
	case reflect.TypeFor[corev1.PodSecurityContext]():
		return slices.Contains(foreign.podContext, key)
	case reflect.TypeFor[corev1.SecurityContext]():
		return slices.Contains(foreign.containerContext, key)
	default:
		return false
	}
}
