package server

import (
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/engine"
)

// boundPods reads a Pod's metadata straight from the API server. A Pod is bound
// only once, and a cache would hold every Pod of the cluster.
type boundPods struct{ live client.Reader }

// Get implements engine.Objects. Its error may quote the name, which is the request's own.
func (p boundPods) Get(ctx context.Context, key engine.ObjectKey) ([]byte, error) {
	pod := &metav1.PartialObjectMetadata{}
	pod.SetGroupVersionKind(key.Kind)
	if err := p.live.Get(ctx, client.ObjectKey{Namespace: key.Namespace, Name: key.Name}, pod); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return json.Marshal(pod)
}
