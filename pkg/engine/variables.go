package engine

import (
	"cmp"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// evaluator returns one for the expressions that see this state of the object.
func (t *turn) evaluator(object *jsontree.Node) *celenv.Evaluator {
	return t.evaluatorIn(object, nil, t.declared)
}

// evaluatorIn is evaluator for one of the object's templates. If that is nil, pod is the only one that the kind has.
func (t *turn) evaluatorIn(object, template *jsontree.Node, declared *celenv.Values) *celenv.Evaluator {
	variables := func(name string) (*jsontree.Node, error) {
		switch name {
		case celenv.Object:
			return object, nil
		case celenv.Pod:
			return t.rule.plan.Kind.WithMetadata(cmp.Or(template, t.rule.plan.Kind.Pod(object))), nil
		case celenv.OldObject:
			return t.call.oldObject()
		case celenv.Request:
			return t.call.requestValue()
		case celenv.NamespaceObject:
			return t.call.namespaceOf(object)
		default:
			return nil, celenv.ErrNoVariable
		}
	}
	return &celenv.Evaluator{Budget: &t.budget, Variables: variables, Declared: declared, Registry: t}
}

// declareVariables gives the turn's expressions the rule's own variables, on the object as the rule finds it.
func (t *turn) declareVariables(object *jsontree.Node) {
	if t.rule.plan.Variables != nil {
		t.declared = &celenv.Values{Declarations: t.rule.plan.Variables, LookUp: t.lookUp}
		t.declared.Evaluator = t.evaluator(object)
	}
}

func (c *call) describeRequest() (*jsontree.Node, error) {
	request := *c.request
	request.Object, request.OldObject = runtime.RawExtension{}, runtime.RawExtension{}
	value, err := jsontree.FromValue(&request)
	return value.With(jsontree.Member{Key: "uid"}), err
}

// namespaceOf returns the object's namespace, or nil if it is cluster-scoped.
func (c *call) namespaceOf(object *jsontree.Node) (*jsontree.Node, error) {
	switch {
	case c.kind == kubeschema.NamespaceKind:
		return object, nil
	case c.namespace == "":
		return nil, nil
	}
	namespace, err := c.namespaceValue()
	if err != nil {
		return nil, fmt.Errorf("the labels of namespace %q are unknown: %w", c.namespace, err)
	}
	return namespace, nil
}

var errNoNamespaces = errors.New("there is nowhere to look them up")

func (c *call) fetchNamespace() (*jsontree.Node, error) {
	if c.options.Namespaces == nil {
		return nil, errNoNamespaces
	}
	ctx, end := c.clock.startLookup(c.ctx)
	defer end()
	meta, err := c.options.Namespaces.Metadata(ctx, c.namespace)
	if err != nil {
		return nil, err
	}
	return jsontree.FromValue(celenv.Namespace{
		Metadata: celenv.NamespaceMetadata{Name: c.namespace, Labels: meta.Labels, Annotations: meta.Annotations},
	})
}
