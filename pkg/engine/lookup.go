package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// found is what came of looking for an object. It has neither field if there is no such object.
type found struct {
	object *jsontree.Node
	err    error
}

var (
	errNoObjects   = errors.New("there is nowhere to look it up")
	errNoNamespace = errors.New("the request has no namespace to look in")
)

// lookUp returns the object of one of the rule's variables. It runs in the rule's
// own time, so an API server that is slow to answer holds up no other rule.
func (t *turn) lookUp(ctx context.Context, variable, computedName string) (*jsontree.Node, error) {
	lookup := t.rule.Lookup(variable)
	key := ObjectKey{
		Kind:      lookup.Kind.WithVersion(lookup.Kind.Versions[0].Name),
		Namespace: lookup.Namespace,
		Name:      cmp.Or(lookup.Name, computedName),
	}
	if lookup.Kind.Scope != kubeschema.Cluster {
		key.Namespace = cmp.Or(key.Namespace, t.call.requestNamespace())
	}
	if lookup.Kind.Scope == kubeschema.Namespaced && key.Namespace == "" {
		return nil, errNoNamespace
	}

	var result found
	if rule.CanBeName(key.Name) && (key.Namespace == "" || rule.CanBeName(key.Namespace)) {
		result = t.call.find(ctx, key)
	}
	switch {
	case result.err != nil:
		return nil, fmt.Errorf("the %s cannot be read: %w", lookup.Kind, result.err)
	case result.object == nil && !lookup.Optional:
		return nil, absenceOf(lookup, key.Namespace)
	default:
		return result.object, nil
	}
}

// requestNamespace is where a lookup that names no namespace looks. It differs from c.namespace
// for a Namespace that has only a generateName, which is text that could name any other.
func (c *call) requestNamespace() string {
	if c.kind == kubeschema.NamespaceKind {
		return c.request.Name
	}
	return c.namespace
}

// absenceOf leaves out a name that was computed, since that is the contents of some object.
func absenceOf(lookup *rule.Lookup, namespace string) error {
	what := lookup.Kind.String() + " of that name"
	if lookup.Name != "" {
		what = fmt.Sprintf("%s %q", lookup.Kind, lookup.Name)
	}
	if namespace == "" {
		return fmt.Errorf("there is no %s", what)
	}
	return fmt.Errorf("there is no %s in namespace %q", what, namespace)
}

// find asks for an object once, so that every rule sees the same one in every pass.
func (c *call) find(ctx context.Context, key ObjectKey) found {
	result, asked := c.objects[key]
	if asked {
		return result
	}
	result.object, result.err = fetchObject(ctx, c.options.Objects, key)
	if c.objects == nil {
		c.objects = map[ObjectKey]found{}
	}
	c.objects[key] = result
	return result
}

func fetchObject(ctx context.Context, objects Objects, key ObjectKey) (*jsontree.Node, error) {
	if objects == nil {
		return nil, errNoObjects
	}
	data, err := objects.Get(ctx, key)
	if err != nil || data == nil {
		return nil, err
	}
	object, err := jsontree.Parse(data)
	if err != nil || object.Kind() != jsontree.Object {
		return nil, errors.New("it is not a JSON object") // The parser's own message would quote it.
	}
	return kubeschema.LookupView(key.Kind.GroupKind(), object), nil
}
