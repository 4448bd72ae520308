package engine

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubegraft/kubegraft/pkg/internal/expr"
	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
)

func (c *call) variables(plan *rule.Plan, object, self *jsontree.Node) expr.Variables {
	return func(name string) (*jsontree.Node, error) {
		switch name {
		case expr.Object:
			return object, nil
		case expr.Self:
			return self, nil
		case expr.Pod:
			return plan.Kind.Pod(object), nil
		case expr.OldObject:
			return c.stored()
		case expr.Request:
			return c.requestValue()
		case expr.NamespaceObject:
			return c.namespaceOf(object)
		default:
			return nil, expr.ErrNoVariable
		}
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
	case c.kind == schema.NamespaceKind:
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
	meta, err := c.options.Namespaces.Metadata(c.ctx, c.namespace)
	if err != nil {
		return nil, err
	}
	return jsontree.FromValue(expr.Namespace{
		Metadata: expr.NamespaceMetadata{Name: c.namespace, Labels: meta.Labels, Annotations: meta.Annotations},
	})
}
