package offline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// knownObject is an object in a file. It is kept as JSON, since its parsed form is many times as large.
type knownObject struct {
	id      objectID
	version string
	text    []byte
	// place is as in "web.yaml:12: Deployment shop/web".
	place string
	// rival is the place of a later object that has the same id and another value, if there is one.
	rival string
	// isChecked is set once the object has been found to fit its kind.
	isChecked bool
	// namespaceMetadata is set if the object is a Namespace.
	namespaceMetadata *metav1.ObjectMeta
}

// describe works out where an object is. One of a custom kind without its CRD may be
// cluster-scoped for all that is known, so if it names no namespace it is given none.
func (o *fileObjects) describe(object yamlread.Document, gvk schema.GroupVersionKind) (*knownObject, error) {
	metadata := object.Value.Get("metadata")
	id := objectID{kind: gvk.GroupKind(), name: metadata.Get("name").Text()}
	switch o.catalog.Kind(id.kind).Scope {
	case kubeschema.Namespaced:
		id.namespace = cmp.Or(metadata.Get("namespace").Text(), o.defaultNamespace)
	case kubeschema.UnknownScope:
		id.namespace = metadata.Get("namespace").Text()
	}
	value := withNamespace(object.Value, id.namespace)
	if id.kind == kubeschema.NamespaceKind && id.name != "" {
		// The API server gives every Namespace this label.
		value = value.Put([]string{"metadata", "labels", corev1.LabelMetadataName}, jsontree.NewString(id.name))
	}
	known := &knownObject{id: id, version: gvk.Version, text: value.JSON(), place: object.Locate()}
	if id.kind != kubeschema.NamespaceKind {
		return known, nil
	}
	known.namespaceMetadata = &metav1.ObjectMeta{}
	if err := json.Unmarshal(metadata.JSON(), known.namespaceMetadata); err != nil {
		return nil, fmt.Errorf("%s: %w", known.place, err)
	}
	return known, nil
}

// equals compares values, so the order of keys makes no difference.
func (k *knownObject) equals(other *knownObject) bool {
	if bytes.Equal(k.text, other.text) {
		return true
	}
	value, err := jsontree.Parse(k.text)
	otherValue, otherErr := jsontree.Parse(other.text)
	return err == nil && otherErr == nil && jsontree.Equal(value, otherValue)
}

func (k *knownObject) checkUnrivalled() error {
	if k.rival != "" {
		return fmt.Errorf("%s and %s are the same object with different values; keep one of them", k.place, k.rival)
	}
	return nil
}

// objectIndex has the first object of each identity.
type objectIndex map[objectID]*knownObject

// add returns the object that stands, which is an earlier one if there is any.
func (x objectIndex) add(object *knownObject) *knownObject {
	first := x[object.id]
	if first == nil {
		x[object.id] = object
		return object
	}
	if first.rival == "" && !first.equals(object) {
		first.rival = object.place
	}
	return first
}

// find falls back on an object that is in no namespace, which can only be one whose scope is unknown.
func (x objectIndex) find(id objectID) *knownObject {
	return cmp.Or(x[id], x[objectID{kind: id.kind, name: id.name}])
}
