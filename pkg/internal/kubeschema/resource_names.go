package kubeschema

import "k8s.io/apimachinery/pkg/runtime/schema"

// ResourcesByKindName returns the resource of each built-in kind, under every name
// that a rule may give the kind: group/Kind, and Kind alone where that means it.
func ResourcesByKindName() map[string]schema.GroupResource {
	resources := map[string]schema.GroupResource{}
	for _, r := range builtinResources {
		resource := schema.GroupResource{Group: r.group, Resource: r.name}
		if r.group != "" {
			resources[r.group+"/"+r.kind] = resource
		}
		if builtinNames()[r.kind] == r.groupKind() {
			resources[r.kind] = resource
		}
	}
	return resources
}
