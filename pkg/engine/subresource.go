package engine

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// The API server takes only a part of what is sent to a Pod's subresource, and joins that to
// the stored Pod. Rules run on the joined object, so that a default finds what the Pod has
// already, and so that no label which will never be stored can switch a rule off.

var (
	ephemeralKeys = []string{"spec", kubeschema.EphemeralContainers}
	// boundKeys lead to the maps that the API server copies from a Binding to its Pod.
	boundKeys = [][]string{{"metadata", "labels"}, {"metadata", "annotations"}}
)

func (c *call) subresource() kubeschema.Subresource {
	return kubeschema.Subresource(c.request.SubResource)
}

// joinToPod returns the object that rules see for the request's own.
func (c *call) joinToPod() (*jsontree.Node, error) {
	switch c.subresource() {
	case kubeschema.EphemeralSubresource:
		stored, err := c.stored()
		return stored.Put(ephemeralKeys, c.requested.Get(ephemeralKeys...)), err
	case kubeschema.BindingSubresource:
		var pod *jsontree.Node
		pod, c.boundPodErr = c.fetchBoundPod()
		return withMetadataOf(pod, c.requested), nil
	default:
		return c.requested, nil
	}
}

// partFromPod is the reverse of joinToPod. It returns the request's object with the edits that the rules have made.
func (c *call) partFromPod(edited *jsontree.Node) *jsontree.Node {
	switch {
	case edited == c.sent:
		return c.requested
	case c.subresource() == kubeschema.EphemeralSubresource:
		return c.requested.Put(ephemeralKeys, edited.Get(ephemeralKeys...))
	case c.subresource() == kubeschema.BindingSubresource:
		return withChangedMetadata(c.requested, c.sent, edited)
	default:
		return edited
	}
}

// isBeingAdded reports whether the request is one that adds this ephemeral container.
func (c *call) isBeingAdded(container *jsontree.Node) bool {
	if c.subresource() != kubeschema.EphemeralSubresource {
		return false
	}
	stored, _ := c.stored() // joinToPod has read it.
	return kubeschema.IsNewEphemeralContainer(container, stored)
}

// fetchBoundPod returns nil if there is no such Pod, or nowhere to look for it.
func (c *call) fetchBoundPod() (*jsontree.Node, error) {
	if c.options.BoundPods == nil {
		return nil, nil
	}
	ctx, end := c.clock.startLookup(c.ctx)
	defer end()
	key := ObjectKey{Kind: corev1.SchemeGroupVersion.WithKind("Pod"), Namespace: c.namespace, Name: kubeschema.Name(c.requested)}
	pod, err := fetchObject(ctx, c.options.BoundPods, key)
	if err != nil {
		return nil, fmt.Errorf("the Binding's Pod cannot be read: %w", err)
	}
	return pod, nil
}

// withMetadataOf returns a Binding with the labels, annotations and owners that its Pod will have.
func withMetadataOf(pod, binding *jsontree.Node) *jsontree.Node {
	for _, keys := range boundKeys {
		if ofPod := pod.Get(keys...); len(ofPod.Members()) > 0 {
			binding = binding.Put(keys, ofPod.With(binding.Get(keys...).Members()...))
		}
	}
	owners := []string{"metadata", "ownerReferences"}
	return binding.Put(owners, pod.Get(owners...))
}

// withChangedMetadata gives a Binding the labels and annotations in which edited differs from joined.
func withChangedMetadata(binding, joined, edited *jsontree.Node) *jsontree.Node {
	for _, keys := range boundKeys {
		before, after := joined.Get(keys...), edited.Get(keys...)
		var changes []jsontree.Member
		for _, entry := range after.Members() {
			if !jsontree.Equal(entry.Value, before.Get(entry.Key)) {
				changes = append(changes, entry)
			}
		}
		for _, entry := range binding.Get(keys...).Members() {
			if after.Get(entry.Key) == nil {
				changes = append(changes, jsontree.Member{Key: entry.Key})
			}
		}
		if changes != nil {
			binding = binding.Put(keys, binding.Get(keys...).With(changes...))
		}
	}
	return binding
}
