package discovery

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

// Groups returns the API groups that the cluster serves, the core group included.
func Groups(ctx context.Context, client rest.Interface) ([]metav1.APIGroup, error) {
	var list metav1.APIGroupList
	if err := getJSON(ctx, client, "/apis", &list); err != nil {
		return nil, fmt.Errorf("list the API groups: %w", err)
	}
	core := metav1.APIGroup{Versions: []metav1.GroupVersionForDiscovery{{GroupVersion: "v1", Version: "v1"}}}
	return append(list.Groups, core), nil
}

// StoredResources returns the resources of a group whose objects can be both listed and
// written, with their group and version filled in. A kind is there once, in the first version
// that has it. After an error, the resources are those of the versions before the one that failed.
func StoredResources(ctx context.Context, client rest.Interface, group metav1.APIGroup) ([]metav1.APIResource, error) {
	ctx, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()
	prefix := "/apis/"
	if group.Name == "" {
		prefix = "/api/"
	}
	var stored []metav1.APIResource
	for _, version := range group.Versions {
		var list metav1.APIResourceList
		if err := getJSON(ctx, client, prefix+version.GroupVersion, &list); err != nil {
			return stored, fmt.Errorf("the API %s is unavailable: %w", version.GroupVersion, err)
		}
		for _, resource := range list.APIResources {
			isKnown := slices.ContainsFunc(stored, func(other metav1.APIResource) bool { return other.Kind == resource.Kind })
			if isStored(resource) && !isKnown {
				resource.Group = group.Name
				resource.Version = version.Version
				stored = append(stored, resource)
			}
		}
	}
	return stored, nil
}

func isStored(resource metav1.APIResource) bool {
	isSubresource := strings.Contains(resource.Name, "/")
	canBeWritten := slices.Contains(resource.Verbs, "create") || slices.Contains(resource.Verbs, "update")
	return !isSubresource && canBeWritten && slices.Contains(resource.Verbs, "list")
}
