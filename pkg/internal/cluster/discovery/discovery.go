package discovery

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// discoveryTimeout bounds how long other kinds wait for an aggregated API that does not answer.
const discoveryTimeout = 5 * time.Second

// FindResource returns the resource of a kind, with its group and version filled in.
// Its error satisfies meta.IsNoMatchError only if the cluster surely has no such kind.
//
// A RESTMapper cannot say as much. It takes an aggregated API that is down for one
// that has no resources, and remembers that.
func FindResource(ctx context.Context, client rest.Interface, kind kubeschema.GroupKind) (metav1.APIResource, error) {
	ctx, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()
	var group metav1.APIGroup
	if err := getJSON(ctx, client, "/apis/"+kind.Group, &group); err != nil && !apierrors.IsNotFound(err) {
		return metav1.APIResource{}, fmt.Errorf("the API group %s is unavailable: %w", kind.Group, err)
	}
	var errs []error
	for _, version := range group.Versions {
		var list metav1.APIResourceList
		if err := getJSON(ctx, client, "/apis/"+version.GroupVersion, &list); err != nil {
			errs = append(errs, fmt.Errorf("the API %s is unavailable: %w", version.GroupVersion, err))
			continue
		}
		for _, resource := range list.APIResources {
			isSubresource := strings.Contains(resource.Name, "/")
			if resource.Kind == kind.Kind && !isSubresource {
				resource.Group = kind.Group
				resource.Version = version.Version
				return resource, nil
			}
		}
	}
	if errs != nil {
		return metav1.APIResource{}, errors.Join(errs...)
	}
	return metav1.APIResource{}, &meta.NoKindMatchError{GroupKind: kind}
}

func getJSON[T any](ctx context.Context, client rest.Interface, path string, into *T) error {
	text, err := client.Get().AbsPath(path).DoRaw(ctx)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}
