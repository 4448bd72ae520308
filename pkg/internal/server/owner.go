package server

import (
	"context"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// owner is the server's Deployment. It owns the objects that the chart cannot
// hold, so that an uninstall leaves none of them behind.
type owner struct {
	reader client.Reader
	key    client.ObjectKey

	mu sync.Mutex
	// last is the latest answer, and is kept once the Deployment is gone. An object that
	// is made during an uninstall then still has an owner, and is garbage-collected.
	last []metav1.OwnerReference
}

// references returns the ownerReferences for an object that the server creates.
// There are none if the server has never had a Deployment.
func (o *owner) references(ctx context.Context) ([]metav1.OwnerReference, error) {
	deployment := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}}
	err := o.reader.Get(ctx, o.key, deployment)
	o.mu.Lock()
	defer o.mu.Unlock()
	if err == nil {
		o.last = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "Deployment", Name: deployment.Name, UID: deployment.UID}}
	}
	return o.last, client.IgnoreNotFound(err)
}
