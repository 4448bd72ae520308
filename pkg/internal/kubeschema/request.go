package kubeschema

import (
	"cmp"
	"errors"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// DefaultUser is who makes a request that no API server has authenticated.
const DefaultUser = "kubegraft"

// NewRequest returns what the API server would send to the webhook to create
// object, or, if oldObject is not nil, to update oldObject to it.
func (c *Catalog) NewRequest(object, oldObject *jsontree.Node) (*admissionv1.AdmissionRequest, error) {
	gvk, err := KindOf(object)
	if err != nil {
		return nil, err
	}
	resource, _ := meta.UnsafeGuessKindToResource(gvk)
	resource.Resource = cmp.Or(c.Kind(gvk.GroupKind()).Resource, resource.Resource)
	request := &admissionv1.AdmissionRequest{
		Kind:      metav1.GroupVersionKind(gvk),
		Resource:  metav1.GroupVersionResource(resource),
		Name:      object.Get("metadata", "name").Text(),
		Namespace: object.Get("metadata", "namespace").Text(),
		Operation: admissionv1.Create,
		UserInfo:  authenticationv1.UserInfo{Username: DefaultUser},
		DryRun:    new(false),
	}
	if subresource := SubresourceOf(gvk.GroupKind(), object, oldObject); subresource != "" {
		request.Resource.Resource = c.Kind(PodKind).Resource
		request.SubResource = string(subresource)
		request.RequestSubResource = request.SubResource
	}
	request.RequestKind = &request.Kind
	request.RequestResource = &request.Resource
	request.Object.Raw = object.JSON()
	// A Binding is never stored, so there is none to update.
	if oldObject != nil && gvk.GroupKind() != BindingKind {
		request.Operation = admissionv1.Update
		request.OldObject.Raw = oldObject.JSON()
	}
	return request, nil
}

// KindOf returns the group, version and kind that an object says it has.
func KindOf(object *jsontree.Node) (schema.GroupVersionKind, error) {
	var none schema.GroupVersionKind
	if object.Kind() != jsontree.Object {
		return none, fmt.Errorf("this is %s, not a Kubernetes object", object.Kind())
	}
	for _, field := range []string{"apiVersion", "kind"} {
		if value := object.Get(field); value.Kind() != jsontree.String || value.Text() == "" {
			return none, fmt.Errorf("this is not a Kubernetes object: it has no %s", field)
		}
	}
	version, err := schema.ParseGroupVersion(object.Get("apiVersion").Text())
	if err != nil {
		return none, errors.New("apiVersion must be VERSION or GROUP/VERSION")
	}
	return version.WithKind(object.Get("kind").Text()), nil
}
