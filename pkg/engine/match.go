package engine

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
)

// mismatchRequest says why a rule cannot match in any pass, or returns "".
func (c *call) mismatchRequest(r *rule.Rule) string {
	switch {
	case r.Plans(c.kind) == nil:
		return "the kind is not in match.kinds"
	case !matchesOperation(r, c.request.Operation):
		return "the operation is not in match.operations"
	case c.namespace != "" && !r.Match.Namespaces.Allow(c.namespace):
		return "the namespace is not in match.namespaces"
	case c.namespace != "" && r.Match.ExcludeNamespaces.Match(c.namespace):
		return "the namespace is in match.excludeNamespaces"
	default:
		return ""
	}
}

// mismatchObject says why a rule does not match the object as it now is, or returns "".
func (c *call) mismatchObject(r *candidate, object *jsontree.Node) string {
	match := &r.Match
	switch {
	case len(match.Names) > 0 && !match.Names.Match(kubeschema.Name(object)):
		return "the name is not in match.names"
	case match.ObjectSelector != nil && !match.ObjectSelector.Matches(labelsOf(object)):
		return "the labels do not satisfy match.objectSelector"
	case match.OS != "" && match.OS != v1alpha1.OS(kubeschema.PodOS(r.plan.Kind.Pod(object))):
		return "the pod's operating system is not match.os"
	case exempt.OptsOut(r.plan.Kind.Pod(c.object), c.options.OptOutLabel) && onlyTargetsPod(r.plan):
		return "the pod template has the label " + c.options.OptOutLabel
	default:
		return ""
	}
}

func onlyTargetsPod(plan *rule.Plan) bool {
	targetsObject := func(step *rule.Step) bool { return step.Target == v1alpha1.TargetObject }
	return plan.Err == nil && !slices.ContainsFunc(plan.Steps, targetsObject)
}

// mismatchCostly is the rest of mismatchObject: the tests that can fail or take time. They
// come last, so that a rule which does not match anyway is not failed by them.
func (t *turn) mismatchCostly(object *jsontree.Node) (reason string, err error) {
	if selector := t.rule.Match.NamespaceSelector; selector != nil && t.call.namespace != "" {
		namespace, err := t.call.namespaceOf(object)
		if err != nil {
			return "", err
		}
		if !selector.Matches(labelsOf(namespace)) {
			return "the namespace's labels do not satisfy match.namespaceSelector", nil
		}
	}
	if when := t.rule.plan.When; when != nil {
		holds, err := t.evaluator(object).Holds(t.ctx, when, nil)
		if !holds {
			return "match.when is false", err
		}
	}
	return "", nil
}

// nodeLabels lets a selector read labels without copying them.
type nodeLabels struct{ node *jsontree.Node }

func labelsOf(object *jsontree.Node) nodeLabels { return nodeLabels{object.Get("metadata", "labels")} }

func (l nodeLabels) Has(key string) bool              { return !l.node.Get(key).IsNull() }
func (l nodeLabels) Get(key string) string            { return l.node.Get(key).Text() }
func (l nodeLabels) Lookup(key string) (string, bool) { return l.Get(key), l.Has(key) }
