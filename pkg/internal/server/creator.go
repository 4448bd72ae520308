package server

import (
	"context"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// creator makes objects that the chart cannot hold, as dependents of the
// Deployment, so that an uninstall leaves none of them behind.
type creator struct {
	client     client.Client
	reader     client.Reader
	deployment client.ObjectKey

	mu sync.Mutex
	// owners outlives the Deployment, so that even what is made during an uninstall is collected.
	owners []metav1.OwnerReference
}

// create makes an empty object, or adopts the one that exists.
func (c *creator) create(ctx context.Context, kind schema.GroupVersionKind, name string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	owner := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}}
	if err := c.reader.Get(ctx, c.deployment, owner); err == nil {
		c.owners = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "Deployment", Name: owner.Name, UID: owner.UID}}
	} else if client.IgnoreNotFound(err) != nil {
		return err
	}
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	object.SetNamespace(c.deployment.Namespace)
	object.SetName(name)
	object.SetOwnerReferences(c.owners)
	return c.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object))
}
