package kubeschema

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Document is what an API server's OpenAPI v3 says about one group version. It never changes.
type Document struct {
	// models has each schema by its name, such as io.k8s.api.core.v1.PodSpec.
	models map[string]*model
}

// model is the part of an OpenAPI schema that a Type can use. The types of
// kube-openapi would also hold every description and every URL, which are
// nearly all of a document of more than a megabyte.
type model struct {
	Ref   string   `json:"$ref"`
	AllOf []*model `json:"allOf"`

	Type                 string            `json:"type"`
	Enum                 []string          `json:"enum"`
	Items                *model            `json:"items"`
	Properties           map[string]*model `json:"properties"`
	AdditionalProperties *model            `json:"additionalProperties"`

	ListType    string                    `json:"x-kubernetes-list-type"`
	ListMapKeys []string                  `json:"x-kubernetes-list-map-keys"`
	Kinds       []schema.GroupVersionKind `json:"x-kubernetes-group-version-kind"`
}

// ParseDocument reads the OpenAPI v3 of a built-in group version, in JSON.
func ParseDocument(text []byte) (*Document, error) {
	var document struct {
		Components struct {
			Schemas map[string]*model `json:"schemas"`
		} `json:"components"`
	}
	if err := json.Unmarshal(text, &document); err != nil {
		return nil, fmt.Errorf("parse the OpenAPI: %w", err)
	}
	return &Document{models: document.Components.Schemas}, nil
}

// reference returns the name of the model that m stands for, or "" if m is written out.
// OpenAPI allows nothing beside a $ref, so one with a description is wrapped in allOf.
func (m *model) reference() string {
	if len(m.AllOf) == 1 && m.AllOf[0] != nil {
		return m.AllOf[0].reference()
	}
	return strings.TrimPrefix(m.Ref, "#/components/schemas/")
}

// resolve follows a reference. It returns nil if m is nil or the document lacks what it refers to.
func (d *Document) resolve(m *model) *model {
	if m == nil || m.reference() == "" {
		return m
	}
	return d.models[m.reference()]
}

// modelOf returns the name of a kind's model, or "" if the document has none.
func (d *Document) modelOf(gvk schema.GroupVersionKind) string {
	for name, m := range d.models {
		if m != nil && slices.Contains(m.Kinds, gvk) {
			return name
		}
	}
	return ""
}
