package celpolicy

import (
	"slices"
	"strconv"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// kyvernoHub is what Kyverno's image functions call Docker Hub.
const kyvernoHub = "index.docker.io"

// foldLibrary returns kubegraft's equal of a call of one of Kyverno's own functions, or nil.
func (t *translator) foldLibrary(e expr) expr {
	if t.source.tool != kyverno {
		return nil
	}
	if args, ok := asCall(e, "isImage", 1); ok {
		return images("isValid", args[0])
	}
	target := celsyntax.Target(e)
	if target == nil {
		return nil
	}
	if isIdent(target, "resource") && celsyntax.Function(e) == "Get" {
		return t.foldGet(celsyntax.Args(e))
	}
	parser, args := operator(target)
	if parser != "image" && parser != "parseImageReference" || len(args) != 1 || len(celsyntax.Args(e)) > 0 {
		return nil
	}
	reference := args[0]
	digest := images("digest", reference)
	hasDigest := celsyntax.Call(operators.NotEquals, digest, celsyntax.String(""))
	switch celsyntax.Function(e) {
	case "registry":
		return registryOf(reference)
	case "repository":
		return images("repository", reference)
	case "digest":
		return digest
	case "containsDigest":
		return hasDigest
	case "tag":
		return celsyntax.Call(operators.Conditional, hasDigest, celsyntax.String(""), images("tag", reference))
	case "identifier":
		return celsyntax.Call(operators.Conditional, hasDigest, digest, images("tag", reference))
	}
	return nil
}

func images(function string, reference expr) expr {
	return celsyntax.Method(celsyntax.Ident("images"), function, reference)
}

// registryOf returns an image's registry as Kyverno spells it.
func registryOf(reference expr) expr {
	registry := images("registry", reference)
	isHub := celsyntax.Call(operators.Equals, registry, celsyntax.String(celenv.DockerHubHosts[0]))
	return celsyntax.Call(operators.Conditional, isHub, celsyntax.String(kyvernoHub), registry)
}

// foldRegistryTest shortens the comparison of a registryOf with a constant. It returns nil for any other.
func foldRegistryTest(left, right expr) expr {
	host, isText := celsyntax.Text(right)
	branches, isConditional := asCall(left, operators.Conditional, 3)
	if !isText || !isConditional {
		return nil
	}
	_, args, isRegistry := asMethod(branches[2], "registry", 1)
	switch {
	case !isRegistry || !celsyntax.Same(left, registryOf(args[0])):
		return nil
	case host == kyvernoHub:
		return branches[0]
	case slices.Contains(celenv.DockerHubHosts, host):
		return nil
	}
	return celsyntax.Call(operators.Equals, branches[2], right)
}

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

// isGlobal reports whether a name means something outside any loop, in a policy or in a rule.
func isGlobal(name string) bool {
	return slices.Contains([]string{"object", "oldObject", "request", "namespaceObject", "variables", "params", "self", "pod", "images"}, name)
}

// checkFunctions refuses what the source's CEL has and kubegraft's has not, with more help than a compiler would give.
func (t *translator) checkFunctions(e expr) {
	contains(e, func(part expr) bool {
		name := celsyntax.Function(part)
		if target := celsyntax.Target(part); target != nil && target.Kind() == ast.IdentKind {
			name = target.AsIdent() + "." + name
		}
		if isIdent(part, "authorizer") {
			name = "authorizer"
		}
		if reason, advice := missingFunction(name); reason != "" {
			t.refuse("it uses "+name+", and "+reason, advice)
		}
		if name == "json.unmarshal" || name == "yaml.parse" {
			t.note("In parsed text, Kyverno keeps null and may read a whole number as a double. This rule takes null for absent, and reads an int.")
		}
		if name == "images.repository" || name == "images.registry" && comparesWithHub(e) {
			t.note("Kyverno takes localhost/… for an image of Docker Hub, and registry-1.docker.io for another registry. This rule does neither.")
		}
		return t.failed()
	})
}

func comparesWithHub(e expr) bool {
	return contains(e, func(part expr) bool {
		host, _ := celsyntax.Text(part)
		return host == celenv.DockerHubHosts[0] || host == "localhost"
	})
}

func missingFunction(name string) (reason, advice string) {
	const keepInConfigMap = "have a controller keep the answer in a ConfigMap, and look that up"
	switch name {
	case "authorizer":
		return "a rule cannot ask what a user may do", "test request.userInfo instead"
	case "resource.List", "resource.Post":
		return "a rule can only look up one object by its name", keepInConfigMap
	case "resource.Get", "resource.ToGVR":
		return "only resource.Get with an apiVersion and a resource becomes a lookup", "write those two out"
	case "http.Get", "http.Post", "http.Client", "globalContext.Get":
		return "a rule calls no service", keepInConfigMap
	case "image.GetMetadata":
		return "kubegraft's answers from a registry have another form", "write the rule by hand with images.resolve, images.labels or images.annotations"
	case "random", "time.now":
		return "a rule must give the same result each time", "derive the value from the object, as with sha256"
	case "image", "parseImageReference":
		return "only its methods have equals in a rule", "call one of them on it, such as registry()"
	}
	return "", ""
}
