package kubeschema

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// newerPod is the OpenAPI of a Kubernetes that has yet to be released.
const newerPod = `{"components": {"schemas": {
	"io.k8s.api.core.v1.Pod": {
		"type": "object", "x-kubernetes-group-version-kind": [{"group": "", "version": "v1", "kind": "Pod"}],
		"properties": {"spec": {"allOf": [{"$ref": "#/components/schemas/io.k8s.api.core.v1.PodSpec"}]}}},
	"io.k8s.api.core.v1.PodTemplateSpec": {
		"type": "object", "properties": {"spec": {"$ref": "#/components/schemas/io.k8s.api.core.v1.PodSpec"}}},
	"io.k8s.api.core.v1.PodSpec": {"type": "object", "properties": {
		"restartPolicy": {"type": "string", "enum": ["Always", "Never", "Twice"]},
		"dials": {
			"type": "array", "items": {"$ref": "#/components/schemas/io.k8s.api.core.v1.Dial"},
			"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]}}},
	"io.k8s.api.core.v1.Dial": {"type": "object", "properties": {
		"name": {"type": "string"},
		"inner": {"$ref": "#/components/schemas/io.k8s.api.core.v1.Dial"},
		"limits": {"type": "object", "additionalProperties": {"$ref": "#/components/schemas/io.k8s.apimachinery.pkg.api.resource.Quantity"}}}},
	"io.k8s.apimachinery.pkg.api.resource.Quantity": {"oneOf": [{"type": "string"}, {"type": "number"}]}
}}}`

func TestANewerAPIServerAddsFieldsAndValues(t *testing.T) {
	document, err := ParseDocument([]byte(newerPod))
	testenv.Must(t, err)
	catalog := NewClusterCatalog(APIServer{Documents: map[schema.GroupVersion]*Document{{Version: "v1"}: document}})
	pod, custom := catalog.Kind(PodKind), catalog.Kind(GroupKind{Group: "example.com", Kind: "Runner"})

	for name, spec := range map[string]*Type{
		"a Pod":                    pod.Versions[0].Type.Child("spec"),
		"the target Pod":           pod.PodType(pod.Versions[0]).Child("spec"),
		"a custom kind's template": custom.PodType(custom.Versions[0]).Child("spec"),
	} {
		policy := spec.Child("restartPolicy")
		if _, err := policy.Scalar(jsontree.NewString("Twice"), ""); err != nil {
			t.Errorf("%s refuses a new value: %v", name, err)
		}
		if policy.CheckAvailable("OnFailure") == nil || policy.CheckAvailable("Never") != nil || policy.CheckAvailable("") != nil {
			t.Errorf("%s should lack only OnFailure, and lacks %v", name, policy.Unavailable)
		}
		dials := spec.Child("dials")
		if dials.Identity == nil || dials.Identity.Keys[0].Path[0] != "name" {
			t.Errorf("%s does not tell the items of a new list apart by name", name)
		}
		if shape := dials.Item().Child("limits", "cpu").Shape; shape != Quantity {
			t.Errorf("%s has %s for a new quantity", name, shape)
		}
		if inner := dials.Item().Fields["inner"]; inner == nil || inner.Type.Shape != Any {
			t.Errorf("%s should take any value where a new struct holds itself", name)
		}
		if _, err := dials.Item().Lookup("label"); err == nil {
			t.Errorf("%s takes an unknown field of a new struct", name)
		}
	}

	builtin := NewCatalog().Kind(PodKind).Versions[0].Type.Child("spec")
	if builtin.Fields["dials"] != nil || builtin.Unavailable != nil || builtin.Child("restartPolicy").Unavailable != nil {
		t.Error("the built-in schema has changed")
	}
}
