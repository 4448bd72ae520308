package cluster

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/kubegraft/kubegraft/pkg/internal/cluster/discovery"
)

// Discover is ResourceOf for a kind that may be an aggregated API's. The mapper takes
// an API that is down for one that does not exist, so when it finds no
// resource, the API server is asked itself.
func (c *Client) Discover(ctx context.Context, kind schema.GroupKind) (Resource, error) {
	resource, err := c.ResourceOf(kind)
	if !meta.IsNoMatchError(err) {
		return resource, err
	}
	found, err := retryWhileUnavailable(func() (metav1.APIResource, error) {
		return discovery.FindResource(ctx, c.rest, kind)
	})
	if err != nil {
		return Resource{}, err
	}
	return Resource{GroupVersionKind: kind.WithVersion(found.Version), Plural: found.Name, Namespaced: found.Namespaced}, nil
}

// retryWhileUnavailable gives an API that is restarting three and a half seconds to come back.
func retryWhileUnavailable[T any](request func() (T, error)) (T, error) {
	backoff := wait.Backoff{Steps: 4, Duration: 500 * time.Millisecond, Factor: 2}
	var answer T
	err := retry.OnError(backoff, apierrors.IsServiceUnavailable, func() error {
		var err error
		answer, err = request()
		return err
	})
	return answer, err
}
