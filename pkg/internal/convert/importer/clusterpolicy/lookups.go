package clusterpolicy

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/jmespath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// apiCall translates a GET of one object.
func (c *converter) apiCall(scope jmespath.Scope, name string, call draft.Field) jmespath.Value {
	call.Only("urlPath", "method", "jmesPath", "default", "service", "data")
	at := call.Get("urlPath")
	template := scope.Template(at, at.Text())
	address, ok := parseAddress(template.Text)
	if call.Get("service").IsSet() || cmp.Or(call.Get("method").Text(), http.MethodGet) != http.MethodGet || !ok {
		call.Refuse("a rule can look up one object by its name, and can make no other call", "have a controller keep the answer in a ConfigMap, and read that")
		return jmespath.Absent()
	}
	kinds := c.catalog.KindsOfResource(address.group, address.resource)
	if len(kinds) != 1 {
		at.Refuse("the kind of "+address.resource+" is not known", "give its CRD with --crd")
		return jmespath.Absent()
	}
	if preferred := kinds[0].Versions[0].Name; preferred != address.version {
		at.Refuse("a lookup reads the version "+preferred, "change the policy to that version")
	}
	if call.Get("jmesPath").Text() != "" {
		// The entry's own name goes to what the query gives.
		name = strings.ToLower(kinds[0].Kind[:1]) + kinds[0].Kind[1:] + "Object"
	}
	fallback := call.Get("default")
	object := c.lookup(at, name, kinds[0], template.String(address.namespace), template.String(address.name), fallback.IsSet())
	if fallback.IsSet() {
		// Kyverno puts the default in the place of the answer, and then runs jmesPath on it.
		return queried(scope, call.Get("jmesPath"), object).OrIfAbsent(queried(scope, call.Get("jmesPath"), jmespath.Constant(fallback.Value)))
	}
	return queried(scope, call.Get("jmesPath"), object)
}

// address is the path of one object in an API server.
type address struct{ group, version, namespace, resource, name string }

func parseAddress(path string) (a address, ok bool) {
	parts := strings.Split(strings.Trim(path, "/"), "/")
	switch {
	case strings.Contains(path, "?"):
		return a, false
	case len(parts) > 2 && parts[0] == "api":
		a.version, parts = parts[1], parts[2:]
	case len(parts) > 3 && parts[0] == "apis":
		a.group, a.version, parts = parts[1], parts[2], parts[3:]
	default:
		return a, false
	}
	if len(parts) > 2 && parts[0] == "namespaces" {
		a.namespace, parts = parts[1], parts[2:]
	}
	if len(parts) != 2 {
		return a, false
	}
	a.resource, a.name = parts[0], parts[1]
	return a, true
}

func (c *converter) lookup(at draft.Field, variable string, kind *kubeschema.Kind, namespace, name jmespath.Value, isOptional bool) jmespath.Value {
	namespace, name = namespace.Resolved(), name.Resolved()
	isOwn := func(v jmespath.Value) bool { return v.Expr != nil && celsyntax.Same(v.Expr, c.requestNamespace().Expr) }
	if kind.GroupKind == kubeschema.NamespaceKind && isOwn(name) {
		return c.namespaceObject()
	}
	lookup := &v1alpha1.Lookup{Kind: kind.String(), Namespace: namespace.Constant().Text(), Optional: isOptional}
	switch {
	case namespace.Constant() == nil && !isOwn(namespace):
		at.Refuse("a lookup's namespace is literal, or is the request's own", "write a rule for each namespace")
	case name.Expr == nil || usesLoopVariable(name.Expr):
		at.Refuse("a lookup finds one object for the whole rule, and not one for each item", "have a controller keep the answers in one ConfigMap, and read that")
	}
	if at.Err() != nil {
		return jmespath.Absent()
	}
	c.noteFailure()
	variable = c.freeName(variable)
	c.rule.Variables = append(c.rule.Variables, draft.Variable{Name: variable, Expression: name.Expr, Lookup: lookup})
	object := jmespath.Of(celsyntax.Select(celsyntax.Ident(celenv.RuleVariables), variable), kind.Versions[0].Type)
	object.IsValidated, object.IsNeverEmpty = kind.Builtin, true
	object.Needs = celsyntax.Conjuncts(name.IsPresent())
	if isOptional {
		object.Presence = celsyntax.Call(operators.Has, object.Expr)
	}
	return object
}

// noteFailure tells that the rule can fail, where Kyverno would refuse the write.
func (c *converter) noteFailure() {
	if c.failsClosed {
		c.note(draft.FailsOpen("Kyverno"))
	}
}
