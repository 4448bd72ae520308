package celpolicy

import (
	"slices"
	"strconv"

	"github.com/google/cel-go/common/ast"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// lookup is an object of the cluster that a policy reads.
type lookup struct {
	variable  string
	kind      *kubeschema.Kind
	namespace string
	name      expr
	optional  bool
}

func (t *translator) lookupNamed(variable string) *lookup {
	for i, candidate := range t.lookups {
		if candidate.variable == variable {
			return &t.lookups[i]
		}
	}
	return nil
}

// foldGet returns the equal of resource.Get(apiVersion, resource, namespace, name), or nil.
func (t *translator) foldGet(args []expr) expr {
	if t.source.namespace != "" && len(args) == 3 {
		args = slices.Insert(slices.Clone(args), 2, requestNamespace())
	}
	if len(args) != 4 {
		return nil
	}
	apiVersion, _ := celsyntax.Text(args[0])
	resource, _ := celsyntax.Text(args[1])
	groupVersion, err := schema.ParseGroupVersion(apiVersion)
	kinds := t.catalog.KindsOfResource(groupVersion.Group, resource)
	if err != nil || len(kinds) != 1 {
		t.refuse("resource.Get asks for a resource that is computed, or is neither built in nor in a CRD that was given",
			"write the resource out, and give its CRD with --crd")
		return celsyntax.Bool(false)
	}
	found := lookup{kind: kinds[0], name: args[3]}
	if found.kind.GroupKind == kubeschema.NamespaceKind && celsyntax.Same(found.name, requestNamespace()) {
		return celsyntax.Ident("namespaceObject")
	}
	t.checkLookupVersion(found.kind, groupVersion.Version)
	namespace, isConstant := celsyntax.Text(args[2])
	if found.kind.Scope == kubeschema.Namespaced {
		found.namespace = namespace
		if isConstant && namespace == "" || !isConstant && !celsyntax.Same(args[2], requestNamespace()) {
			t.refuse("resource.Get computes the namespace, and a lookup reads only the request's or a constant one", "write the namespace out")
		}
	}
	if hasPosition(found.name) || hasFreeVariable(found.name) {
		t.refuse("resource.Get is called in a loop, and a lookup reads one object", "keep what the loop needs in one ConfigMap, and look that up")
	}
	return celsyntax.Select(celsyntax.Ident("variables"), t.addLookup(found))
}

func (t *translator) checkLookupVersion(kind *kubeschema.Kind, version string) {
	if newest := kind.Versions[0].Name; newest != "" && version != newest {
		t.refuse("it reads a "+kind.Kind+" in version "+version+", and a lookup reads the newest, which is "+newest, "use "+newest)
	}
}

// addLookup returns the name of the variable that has a lookup's object.
func (t *translator) addLookup(wanted lookup) string {
	for _, known := range t.lookups {
		if known.kind == wanted.kind && known.namespace == wanted.namespace && celsyntax.Same(known.name, wanted.name) {
			return known.variable
		}
	}
	base := lowerFirst(wanted.kind.Kind)
	isOwnName := false
	if current := t.source.variableNamed(t.folding); current != nil && isGet(current.tree) {
		base = current.name
		isOwnName = true
	}
	wanted.variable = base
	for n := 2; t.lookupNamed(wanted.variable) != nil || !isOwnName && t.source.variableNamed(wanted.variable) != nil; n++ {
		wanted.variable = base + strconv.Itoa(n)
		isOwnName = false
	}
	t.lookups = append(t.lookups, wanted)
	return wanted.variable
}

func isGet(e expr) bool {
	target := celsyntax.Target(e)
	return target != nil && isIdent(target, "resource") && celsyntax.Function(e) == "Get"
}

// hasFreeVariable reports whether an expression uses the variable of a loop that it is in, other than some.
func hasFreeVariable(e expr, bound ...string) bool {
	contains(e, func(part expr) bool {
		bound = append(bound, celsyntax.Bound(part)...)
		return false
	})
	return contains(e, func(part expr) bool {
		return part.Kind() == ast.IdentKind && !slices.Contains(bound, part.AsIdent()) && !isGlobal(part.AsIdent()) && !isPosition(part)
	})
}
