package rulestore

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// NamespaceMetadata returns an empty object of the kind that Namespaces reads.
func NamespaceMetadata() *metav1.PartialObjectMetadata {
	return metadataOf(corev1.SchemeGroupVersion.WithKind("Namespace"))
}

func metadataOf(kind schema.GroupVersionKind) *metav1.PartialObjectMetadata {
	object := &metav1.PartialObjectMetadata{}
	object.SetGroupVersionKind(kind)
	return object
}

// Namespaces tells the engine of a cluster's namespaces.
type Namespaces struct {
	Cache, Live client.Reader
}

// Metadata asks the API server about a namespace that is too new to be cached.
func (n Namespaces) Metadata(ctx context.Context, name string) (*metav1.ObjectMeta, error) {
	namespace, key := NamespaceMetadata(), client.ObjectKey{Name: name}
	err := n.Cache.Get(ctx, key, namespace, client.UnsafeDisableDeepCopy)
	if apierrors.IsNotFound(err) {
		err = n.Live.Get(ctx, key, namespace)
	}
	if err != nil {
		return nil, err
	}
	return &namespace.ObjectMeta, nil
}
