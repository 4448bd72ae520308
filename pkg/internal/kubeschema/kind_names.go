package kubeschema

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation"
)

// builtinNames maps a name without a group to its kind. Where two groups have the
// name, as with Event, it means the one that is listed first, which is the core group.
var builtinNames = sync.OnceValue(func() map[string]GroupKind {
	names := map[string]GroupKind{}
	for _, r := range slices.Backward(builtinResources) {
		names[r.kind] = r.groupKind()
	}
	return names
})

// ParseKinds returns the kinds that a name stands for: one, or those of Workloads.
func ParseKinds(name string) ([]GroupKind, error) {
	if name == workloadsName {
		return workloads, nil
	}
	if IsWildcard(name) {
		return nil, fmt.Errorf("%q is a wildcard, and not the name of a kind", name)
	}
	if builtin, ok := builtinNames()[name]; ok {
		return []GroupKind{builtin}, nil
	}
	group, kind, qualified := strings.Cut(name, "/")
	gk := GroupKind{Group: group, Kind: kind}
	if qualified && (isBuiltin(gk) || isCustom(gk)) {
		return []GroupKind{gk}, nil
	}
	return nil, unknownKindError(name)
}

func unknownKindError(name string) error {
	parts := strings.Split(name, "/")
	group := parts[0]
	kind := parts[len(parts)-1]
	if len(parts) == 3 && strings.Contains(group, ".") {
		return fmt.Errorf("%q has a version, but a rule matches every version; did you mean %q?", name, group+"/"+kind)
	}
	if strings.EqualFold(kind, BindingKind.Kind) {
		return fmt.Errorf("%q is a subresource; write kinds: [Pod] and subresources: [binding]", name)
	}
	known := append(slices.Sorted(maps.Keys(builtinNames())), workloadsName)
	nearest, _ := Nearest(kind, known)
	return fmt.Errorf("unknown kind %q; did you mean %q? A custom kind is written group/Kind", name, nearest)
}

// isCustom reports whether a CRD could define the kind.
func isCustom(gk GroupKind) bool {
	validGroup := strings.Contains(gk.Group, ".") && validation.IsDNS1123Subdomain(gk.Group) == nil
	validKind := validation.IsDNS1035Label(strings.ToLower(gk.Kind)) == nil
	return !isBuiltinGroup(gk.Group) && validGroup && validKind
}
