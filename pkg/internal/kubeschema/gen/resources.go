//go:build !unit

package main

import (
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
)

// oldestMinor leaves out API versions that no Kubernetes since 1.30 serves.
const oldestMinor = 30

// resource is one version of a built-in kind whose objects the API server stores.
type resource struct {
	kind       schema.GroupVersionKind
	plural     string
	namespaced bool
	goType     reflect.Type
}

// storedResources reads the methods of client-go's clientset, such as
// AppsV1().Deployments(namespace).Update.
func storedResources() ([]resource, error) {
	var resources []resource
	for group := range reflect.TypeFor[kubernetes.Interface]().Methods() {
		for getter := range group.Type.Out(0).Methods() {
			if getter.Type.NumOut() != 1 {
				continue
			}
			update, stored := getter.Type.Out(0).MethodByName("Update")
			if !stored {
				continue
			}
			goType := update.Type.In(1).Elem()
			object, _ := reflect.TypeAssert[runtime.Object](reflect.New(goType))
			if removed(object) {
				continue
			}
			kinds, _, err := scheme.Scheme.ObjectKinds(object)
			if err != nil {
				return nil, err
			}
			resources = append(resources, resource{
				kind:       kinds[0],
				plural:     strings.ToLower(getter.Name),
				namespaced: getter.Type.NumIn() > 0,
				goType:     goType,
			})
		}
	}
	return resources, nil
}

func removed(object runtime.Object) bool {
	lifecycle, ok := object.(interface{ APILifecycleRemoved() (int, int) })
	if !ok {
		return false
	}
	_, minor := lifecycle.APILifecycleRemoved()
	return minor <= oldestMinor
}

func resourceTable(resources []resource) string {
	var rows []string
	for _, r := range resources {
		scope := "Cluster"
		if r.namespaced {
			scope = "Namespaced"
		}
		rows = append(rows, fmt.Sprintf("{%q, %q, %q, %q, %s},\n", r.kind.Group, r.kind.Version, r.kind.Kind, r.plural, scope))
	}
	return fmt.Sprintf("var upstreamResources = []apiResource{\n%s}\n", sorted(rows))
}
