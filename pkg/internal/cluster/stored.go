package cluster

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubegraft/kubegraft/pkg/internal/cluster/discovery"
)

// Groups returns the API groups that the cluster serves now. It does not
// ask the mapper, whose cache on disk lacks the CRDs of the last few hours.
func (c *Client) Groups(ctx context.Context) ([]metav1.APIGroup, error) {
	return discovery.Groups(ctx, c.rest)
}

// StoredResources returns the resources of a group whose objects can be both
// listed and written. With an error, it returns those that it did find.
func (c *Client) StoredResources(ctx context.Context, group metav1.APIGroup) ([]Resource, error) {
	found, err := retryWhileUnavailable(func() ([]metav1.APIResource, error) {
		return discovery.StoredResources(ctx, c.rest, group)
	})
	if apierrors.IsNotFound(err) {
		err = nil // Its last CRD has been deleted since the groups were listed.
	}
	var resources []Resource
	for _, r := range found {
		kind := schema.GroupVersionKind{Group: r.Group, Version: r.Version, Kind: r.Kind}
		resources = append(resources, Resource{GroupVersionKind: kind, Plural: r.Name, Namespaced: r.Namespaced})
	}
	return resources, err
}
