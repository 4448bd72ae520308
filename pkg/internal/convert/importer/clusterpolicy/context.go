package clusterpolicy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/jmespath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/matchcel"
)

// withContext adds the entries of a context. As in Kyverno, one that nothing reads is never looked at.
func (c *converter) withContext(scope jmespath.Scope, entries draft.Field, isInLoop bool) jmespath.Scope {
	for _, entry := range entries.Items() {
		name, earlier := entry.Get("name").Text(), scope
		if strings.Contains(name, ".") {
			entry.Get("name").Refuse("a name with a dot adds to another variable", "give the entry a plain name")
		}
		scope = scope.With(name, sync.OnceValue(func() jmespath.Value {
			value := c.contextValue(earlier, entry)
			if isInLoop {
				return value
			}
			return c.stored(name, value)
		}))
	}
	return scope
}

func (c *converter) contextValue(scope jmespath.Scope, entry draft.Field) jmespath.Value {
	entry.Only("name", "variable", "configMap", "apiCall", "imageRegistry", "globalReference")
	name := entry.Get("name").Text()
	variable, configMap := entry.Get("variable"), entry.Get("configMap")
	call, registry := entry.Get("apiCall"), entry.Get("imageRegistry")
	switch {
	case variable.IsSet():
		return c.variable(scope, variable)
	case configMap.IsSet():
		configMap.Only("name", "namespace")
		namespace := scope.Value(configMap.Get("namespace"), cmp.Or(configMap.Get("namespace").Text(), metav1.NamespaceDefault))
		kind := c.catalog.Kind(kubeschema.GroupKind{Kind: "ConfigMap"})
		return c.lookup(configMap, name, kind, namespace, scope.Value(configMap.Get("name"), configMap.Get("name").Text()), false)
	case call.IsSet():
		return c.apiCall(scope, name, call)
	case registry.IsSet():
		registry.Only("reference", "jmesPath", "imageRegistryCredentials")
		image := scope.Value(registry.Get("reference"), registry.Get("reference").Text()).Resolved()
		if image.Expr == nil {
			registry.Get("reference").Malformed("want an image's name")
			return jmespath.Absent()
		}
		return queried(scope, registry.Get("jmesPath"), c.registryData(registry, image))
	default:
		entry.Refuse("a rule has no global context", "read the object with configMap, or with an apiCall for one object")
		return jmespath.Absent()
	}
}

// queried returns a value after the jmesPath that goes with it, if there is one.
func queried(scope jmespath.Scope, query draft.Field, value jmespath.Value) jmespath.Value {
	if query.Text() == "" {
		return value
	}
	return scope.Query(query, &value)
}

func (c *converter) variable(scope jmespath.Scope, variable draft.Field) jmespath.Value {
	variable.Only("value", "jmesPath", "default")
	value := jmespath.Absent()
	if given := variable.Get("value"); given.IsSet() {
		value = queried(scope, variable.Get("jmesPath"), valueOf(scope, given))
	} else if query := variable.Get("jmesPath"); query.Text() != "" {
		value = scope.Query(query, nil)
	}
	if fallback := variable.Get("default"); fallback.IsSet() {
		return value.OrIfAbsent(valueOf(scope, fallback))
	}
	value.IsNullIfAbsent = false
	return value
}

// valueOf translates a value of the policy, with the {{ }} in its strings.
func valueOf(scope jmespath.Scope, source draft.Field) jmespath.Value {
	switch source.Value.Kind() {
	case jsontree.String:
		return scope.Value(source, source.Text())
	case jsontree.Array:
		var items []jmespath.Value
		for _, item := range source.Items() {
			items = append(items, valueOf(scope, item))
		}
		return jmespath.List(items)
	case jsontree.Object:
		var entries []jmespath.Entry
		for _, member := range source.Members() {
			entries = append(entries, jmespath.Entry{Key: constantKey(scope, member), Value: valueOf(scope, member)})
		}
		return jmespath.Map(entries)
	default:
		return jmespath.Constant(source.Value)
	}
}

func constantKey(scope jmespath.Scope, member draft.Field) string {
	key := scope.Value(member, member.Key()).Constant()
	if key == nil {
		member.Refuse("a key can be computed only in labels, annotations and other maps outside a list", byHand)
	}
	return key.Text()
}

// stored puts a value into one of the rule's variables, so that it is worked out once, before any step, as in Kyverno.
func (c *converter) stored(name string, value jmespath.Value) jmespath.Value {
	if !value.CanBeStored() {
		return value
	}
	expression, read := value.Stored(celsyntax.Select(celsyntax.Ident(celenv.RuleVariables), c.freeName(name)))
	// What comes from outside the object cannot change, and a short expression for it needs no name.
	const short = 80
	if !celsyntax.UsesAny(expression, celenv.Object) && len(celsyntax.Format(expression)) < short {
		return value
	}
	c.rule.Variables = append(c.rule.Variables, draft.Variable{Name: c.freeName(name), Expression: expression})
	return read
}

// freeName returns a name for a new variable that is an identifier of CEL.
func (c *converter) freeName(wanted string) string {
	wanted = strings.ReplaceAll(wanted, "-", "_")
	if !matchcel.IsField(wanted) {
		wanted = "value"
	}
	name := wanted
	for n := 2; slices.ContainsFunc(c.rule.Variables, func(v draft.Variable) bool { return v.Name == name }); n++ {
		name = wanted + strconv.Itoa(n)
	}
	return name
}
