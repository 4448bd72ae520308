package server

import (
	"errors"
	"fmt"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/kubegraft/kubegraft/pkg/internal/server/rulestore"
)

// newManager returns a manager whose cache holds as little as it can: our own
// objects by name, which is also all that RBAC allows, and only the names of CRDs.
func (o *ClusterOptions) newManager(options manager.Options) (manager.Manager, error) {
	options.Scheme = runtime.NewScheme()
	err := errors.Join(
		corev1.AddToScheme(options.Scheme),
		registrationv1.AddToScheme(options.Scheme),
		apiextensionsv1.AddToScheme(options.Scheme),
	)
	if err != nil {
		return nil, err
	}
	options.Cache = cache.Options{
		DefaultTransform: cache.TransformStripManagedFields(),
		ByObject: map[client.Object]cache.ByObject{
			&registrationv1.MutatingWebhookConfiguration{}:   {Field: named(o.Name)},
			&registrationv1.ValidatingWebhookConfiguration{}: {Field: named(o.Name)},
			&corev1.Secret{}: {
				Field:      named(o.secretName()),
				Namespaces: map[string]cache.Config{o.Namespace: {}},
			},
			rulestore.CRDMetadata(): {Transform: identityOnly},
		},
	}
	m, err := manager.New(o.unthrottled(), options)
	if err != nil {
		return nil, fmt.Errorf("connect to the cluster: %w", err)
	}
	return m, nil
}

func named(name string) fields.Selector {
	return fields.OneTermEqualSelector(metav1.ObjectNameField, name)
}

// newRESTClient returns a client that reads plain JSON straight from the API server, not from the cache.
func (o *ClusterOptions) newRESTClient() (rest.Interface, error) {
	client, err := rest.UnversionedRESTClientFor(dynamic.ConfigFor(o.unthrottled()))
	if err != nil {
		return nil, fmt.Errorf("connect to the cluster: %w", err)
	}
	return client, nil
}

// unthrottled leaves the API server's own flow control as the only limit on requests.
func (o *ClusterOptions) unthrottled() *rest.Config {
	config := rest.CopyConfig(o.Config)
	config.QPS = -1
	return config
}

// identityOnly keeps of an object's metadata only what says which version of which
// object it is. The annotations would cost the most memory, since kubectl apply
// keeps a whole copy of the object in one.
func identityOnly(object any) (any, error) {
	if partial, ok := object.(*metav1.PartialObjectMetadata); ok {
		partial.ObjectMeta = metav1.ObjectMeta{
			Name: partial.Name, UID: partial.UID, Generation: partial.Generation, ResourceVersion: partial.ResourceVersion,
		}
	}
	return object, nil
}
