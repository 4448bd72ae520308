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
	// last outlives the Deployment, so that even what is made during an uninstall is collected.
	last []metav1.OwnerReference
}

// references returns none for a server that has never had a Deployment.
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
