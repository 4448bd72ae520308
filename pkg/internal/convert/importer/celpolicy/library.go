package celpolicy

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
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
