package server

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/kubegraft/kubegraft/pkg/engine"
)

// boundPods reads a Pod's metadata straight from the API server. A Pod is bound
// only once, and a cache would hold every Pod of the cluster.
type boundPods struct{ client rest.Interface }

// Get implements engine.Objects. Its error may quote the name, which is the request's own.
func (p boundPods) Get(ctx context.Context, key engine.ObjectKey) ([]byte, error) {
	const metadataOnly = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
	result := p.client.Get().AbsPath("/api/v1").Namespace(key.Namespace).Resource("pods").Name(key.Name).
		SetHeader("Accept", metadataOnly).Do(ctx)
	if apierrors.IsNotFound(result.Error()) {
		return nil, nil
	}
	text, _ := result.Raw()
	return text, result.Error()
}
