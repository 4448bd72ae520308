package cluster

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/kubegraft/kubegraft/pkg/internal/cluster/discovery"
)

// Discover is ResourceOf for a kind that may be an aggregated API's. The mapper takes
// an API that is down for one that does not exist, so its refusal is checked.
func (c *Client) Discover(ctx context.Context, kind schema.GroupKind) (Resource, error) {
	resource, err := c.ResourceOf(kind)
	if !meta.IsNoMatchError(err) {
		return resource, err
	}
	err = retryWhileUnavailable(func() error {
		found, err := discovery.FindResource(ctx, c.rest, kind)
		resource = Resource{kind.WithVersion(found.Version), found.Name, found.Namespaced}
		return err
	})
	return resource, err
}

// retryWhileUnavailable gives an API that is restarting three and a half seconds to come back.
func retryWhileUnavailable(request func() error) error {
	backoff := wait.Backoff{Steps: 4, Duration: 500 * time.Millisecond, Factor: 2}
	return retry.OnError(backoff, apierrors.IsServiceUnavailable, request)
}
