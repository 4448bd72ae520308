//go:build !unit

package oracle_test

import (
	"errors"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

var errUnsettled = errors.New("the rules do not settle")

// unchecked returns what rules make of an object with no checks and no guards.
// It shares only the merging with the engine.
func unchecked(k *kind, object *jsontree.Node, rules []mutation) (*jsontree.Node, error) {
	edited := object
	for range rule.MaxPasses {
		start := edited
		for _, m := range rules {
			for _, s := range m.steps {
				var err error
				if edited, err = s.apply(k, edited); err != nil {
					return nil, err
				}
			}
		}
		if jsontree.Equal(start, edited) {
			return merge.Net(k.version.Type, object, edited), nil
		}
	}
	return nil, errUnsettled
}

func (s step) apply(k *kind, object *jsontree.Node) (*jsontree.Node, error) {
	t := s.selfType(k)
	return s.visit(k, object, func(self *jsontree.Node) (*jsontree.Node, error) {
		if s.action == actionRemove {
			return merge.Remove(self, t, s.remove), nil
		}
		merger := merge.Merger{Overwrite: s.action == actionSet, Prepend: s.first}
		return merger.Merge(uncheckedFragment(t, s.fragment), self)
	})
}

// targets returns the values that the step works on.
func (s step) targets(k *kind, object *jsontree.Node) []*jsontree.Node {
	var targets []*jsontree.Node
	// An object of the wrong shape has no targets, which is all that the error would say.
	_, _ = s.visit(k, object, func(self *jsontree.Node) (*jsontree.Node, error) {
		targets = append(targets, self)
		return self, nil
	})
	return targets
}

func (s step) visit(k *kind, object *jsontree.Node, act merge.Visitor) (*jsontree.Node, error) {
	onTarget := func(target *jsontree.Node) (*jsontree.Node, error) {
		return merge.Visit(target, s.targetType(k), s.each, act)
	}
	switch {
	case s.target == v1alpha1.TargetObject:
		return onTarget(object)
	case k.Pod(object) == nil:
		return object, nil
	case s.target == v1alpha1.TargetPod:
		return merge.Visit(object, k.version.Type, fieldpath.Of(k.PodPath...), onTarget)
	}
	for _, list := range containerLists {
		path := fieldpath.Of(k.PodPath...).Join(fieldpath.Of("spec", list)...).Join(fieldpath.Segment{})
		var err error
		object, err = merge.Visit(object, k.version.Type, path, func(container *jsontree.Node) (*jsontree.Node, error) {
			if !s.containers.Selects(list, container) {
				return container, nil
			}
			return onTarget(container)
		})
		if err != nil {
			return nil, err
		}
	}
	return object, nil
}

func (s step) targetType(k *kind) *kubeschema.Type {
	pod := k.version.Type.Child(k.PodPath...)
	switch s.target {
	case v1alpha1.TargetPod:
		return pod
	case v1alpha1.TargetContainers:
		return pod.Child("spec", kubeschema.AppContainers).Item()
	default:
		return k.version.Type
	}
}

// selfType is the type of the target or, with each, of an item.
func (s step) selfType(k *kind) *kubeschema.Type {
	t := s.targetType(k)
	for _, segment := range s.each {
		if segment.Items() {
			t = t.Item()
		} else {
			t = t.Child(segment.Key)
		}
	}
	return t
}

// uncheckedFragment takes the place of merge.Builder, which would refuse wrong values.
func uncheckedFragment(t *kubeschema.Type, value *jsontree.Node) *merge.Fragment {
	f := &merge.Fragment{Type: t, Kind: value.Kind(), Literal: value}
	if value.IsScalar() {
		f.Scalar = value
	}
	for _, member := range value.Members() {
		f.Fields = append(f.Fields, merge.Field{Key: member.Key, Value: uncheckedFragment(t.Child(member.Key), member.Value)})
	}
	for _, item := range value.Items() {
		f.Items = append(f.Items, uncheckedFragment(t.Item(), item))
	}
	return f
}
