package offline

import (
	"cmp"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// objectID tells an object from every other in a cluster. The namespace is empty for a cluster-scoped one.
type objectID struct {
	kind            kubeschema.GroupKind
	namespace, name string
}

// String is as in "ConfigMap shop/settings".
func (id objectID) String() string {
	if id.namespace == "" {
		return id.kind.Kind + " " + id.name
	}
	return id.kind.Kind + " " + id.namespace + "/" + id.name
}

// newRequest returns an UPDATE if the object has an old object, and otherwise a CREATE.
func (m *Mutator) newRequest(object *jsontree.Node) (*admissionv1.AdmissionRequest, error) {
	id, err := m.identify(object)
	if err != nil {
		return nil, err
	}
	oldObject := m.oldObjects.use(id)
	request, err := m.rules.Catalog().NewRequest(withNamespace(object, id.namespace), oldObject)
	if err != nil {
		return nil, err
	}
	request.Namespace = id.namespace
	request.UserInfo = m.options.User
	return request, nil
}

// identify works out which namespace an object goes to. A custom kind whose CRD
// was not given is taken to be namespaced.
func (m *Mutator) identify(object *jsontree.Node) (objectID, error) {
	gvk, err := kubeschema.KindOf(object)
	if err != nil {
		return objectID{}, err
	}
	metadata := object.Get("metadata")
	id := objectID{kind: gvk.GroupKind(), name: metadata.Get("name").Text()}
	if m.rules.Catalog().Kind(id.kind).Scope != kubeschema.Cluster {
		id.namespace = cmp.Or(metadata.Get("namespace").Text(), m.defaultNamespace, metav1.NamespaceDefault)
	}
	return id, nil
}

func groupKindOf(request *admissionv1.AdmissionRequest) kubeschema.GroupKind {
	return kubeschema.GroupKind{Group: request.Kind.Group, Kind: request.Kind.Kind}
}

// withNamespace fills in metadata.namespace, as the API server does before admission.
func withNamespace(object *jsontree.Node, namespace string) *jsontree.Node {
	if namespace == "" || object.Get("metadata").Kind() != jsontree.Object {
		return object
	}
	return object.Put([]string{"metadata", "namespace"}, jsontree.NewString(namespace))
}
