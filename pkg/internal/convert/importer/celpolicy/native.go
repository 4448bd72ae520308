package celpolicy

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// ConvertNative returns the rules for a MutatingAdmissionPolicy with its bindings. A refusal sticks to the policy's field.
func ConvertNative(policy draft.Field, bindings []draft.Field, catalog *kubeschema.Catalog) draft.Policy {
	spec := policy.Get("spec")
	spec.Only(append(commonFields(), "paramKind")...)
	s := readSource(apiServer, spec, catalog)
	converted := draft.Policy{
		Name:        policy.Get("metadata", "name").Text(),
		Description: policy.Get("metadata", "annotations", "kubernetes.io/description").Text(),
		Tool:        apiServer,
	}
	if len(bindings) == 0 {
		policy.Get("metadata", "name").Refuse("no MutatingAdmissionPolicyBinding in the input names this policy, and without one it does nothing",
			"import its binding with it, or delete it")
	}
	for _, binding := range bindings {
		binding.Get("spec").Only("policyName", "matchResources", "paramRef")
		narrowing := readConstraints(binding.Get("spec", "matchResources"))
		params := s.readParams(binding.Get("spec", "paramRef"))
		value := null()
		if params != nil {
			value = celsyntax.Select(celsyntax.Ident("variables"), params.variable)
		}
		bound := s.rewritten(func(e expr) expr { return celsyntax.Substitute(e, "params", value) })
		for _, made := range bound.rules(params, narrowing) {
			if len(bindings) > 1 {
				made.Name = binding.Get("metadata", "name").Text()
			}
			converted.Rules = append(converted.Rules, made)
		}
	}
	return converted
}

// readParams returns the lookup that gives a binding's params, or nil if those are null.
func (s *source) readParams(ref draft.Field) *lookup {
	declared := s.spec.Get("paramKind")
	declared.Only("apiVersion", "kind")
	ref.Only("name", "namespace", "selector", "parameterNotFoundAction")
	if !declared.IsSet() || !ref.IsSet() {
		return nil
	}
	if ref.Get("selector").IsSet() {
		ref.Get("selector").Refuse("the policy runs once for each object that this selects, and a lookup reads one object by its name",
			"give each of those objects a binding that names it")
	}
	name := ref.Get("name").Text()
	if name == "" {
		ref.Malformed("want a name or a selector")
	}
	gvk := schema.FromAPIVersionAndKind(declared.Get("apiVersion").Text(), declared.Get("kind").Text())
	kind := s.catalog.Kind(gvk.GroupKind())
	if kind.Scope == kubeschema.UnknownScope {
		declared.Refuse(gvk.Kind+" is not a built-in kind, and a lookup needs its schema", "give its CRD with --crd")
	} else if newest := kind.Versions[0].Name; newest != gvk.Version {
		declared.Refuse("a lookup reads the newest version of a kind, which is "+newest, "use that version")
	}
	params := &lookup{variable: "params", kind: kind, name: celsyntax.String(name)}
	for s.variableNamed(params.variable) != nil {
		params.variable += "_"
	}
	if kind.Scope == kubeschema.Namespaced {
		params.namespace = ref.Get("namespace").Text()
	}
	// With either of these, the policy is passed over while the object is absent.
	params.optional = oneOf(ref.Get("parameterNotFoundAction"), "Deny", "Allow") == "Allow" || s.ignoresFailures
	return params
}
