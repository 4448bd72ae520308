package kubeschema

import "testing"

// A misspelt row would mark nothing, and only a newer API server would show that.
func TestEveryGatedFieldExists(t *testing.T) {
	structs := map[string]*Type{}
	var collect func(*Type)
	collect = func(at *Type) {
		if at.Elem != nil {
			collect(at.Elem)
		}
		if at.Model == nil || structs[modelName(at.Model)] != nil {
			return
		}
		structs[modelName(at.Model)] = at
		for _, field := range at.Fields {
			collect(field.Type)
		}
	}
	catalog := NewCatalog()
	for _, resource := range builtinResources {
		for _, version := range catalog.Kind(resource.groupKind()).Versions {
			collect(version.Type)
		}
	}
	for model, fields := range gatedFields {
		for _, gated := range fields {
			if structs[model] == nil || structs[model].Fields[gated.field] == nil {
				t.Errorf("%s has no field %s", model, gated.field)
			}
		}
	}
}

// A misspelt gate would count as off in every release.
func TestEveryGateWithADefaultIsUsed(t *testing.T) {
	used := map[string]bool{}
	for _, fields := range gatedFields {
		for _, gated := range fields {
			used[gated.gate] = true
		}
	}
	for gate := range onByDefaultSince {
		if !used[gate] {
			t.Errorf("no field has the gate %s", gate)
		}
	}
}
