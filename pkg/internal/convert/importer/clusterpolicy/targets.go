package clusterpolicy

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/jmespath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// withTarget handles a rule that edits stored objects. In Kyverno a write pushes an edit to any object. A rule of
// kubegraft edits only the object that it matches, so the two agree only where that object is the target.
func (c *converter) withTarget(scope jmespath.Scope, mutate draft.Field, match filters) jmespath.Scope {
	targets := mutate.Get("targets").Items()
	refuse := func(at draft.Field) {
		at.Refuse("a rule edits only the object that it matches, and this edits others",
			"write a rule that matches the target, reads the trigger with a lookup, and has existing: Update")
	}
	if len(targets) != 1 {
		refuse(mutate.Get("targets"))
		return scope
	}
	target := targets[0]
	target.Only("apiVersion", "kind", "name", "namespace", "preconditions", "context", "selector", "uid")
	is := func(key string, wanted jmespath.Value) bool {
		value := scope.Value(target.Get(key), target.Get(key).Text()).Resolved()
		return value.Expr != nil && celsyntax.Same(value.Expr, wanted.Expr)
	}
	kind := schema.FromAPIVersionAndKind(target.Get("apiVersion").Text(), target.Get("kind").Text()).GroupKind()
	if kind != c.kind.GroupKind || c.kind.subresource != "" || target.Get("selector").IsSet() || target.Get("uid").IsSet() {
		refuse(target)
		return scope
	}
	isTrigger := is("name", c.object().Field("metadata", "name")) && (c.kind.Scope == kubeschema.Cluster || is("namespace", c.requestNamespace()))
	// Where any write of the kind edits all its objects alike, the trigger plays no part.
	isAnyWrite := !c.rule.Source.Get("exclude").IsSet() && !slices.ContainsFunc(match.list, func(f filter) bool { return f.conditions() > 0 })
	isEvery := isAnyWrite && target.Get("name").Text() == "" && target.Get("namespace").Text() == ""
	switch {
	case isEvery:
		scope = scope.With("request", func() jmespath.Value {
			refuse(target)
			return jmespath.Absent()
		})
	case !isTrigger:
		refuse(target)
	}
	onUpdate := mutate.Get("mutateExistingOnPolicyUpdate").Bool(c.top.Get("spec", "mutateExistingOnPolicyUpdate").Bool(false))
	if onUpdate || isEvery {
		c.rule.Existing = v1alpha1.ExistingUpdate
		if c.kind.RollsOut() {
			c.rule.Existing = v1alpha1.ExistingRollout
		}
		c.note("It needs the chart's reconciler for the objects that exist.")
	}
	c.note(noteSameWrite)
	scope = c.withContext(scope.With("target", c.objectInRequest), target.Get("context"), false)
	c.rule.When = append(c.rule.When, c.conditions(scope, target.Get("preconditions")))
	return scope
}
