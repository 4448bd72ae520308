// Generate writes the JSON Schema of a rule file from the Mutation CRD.
package main

import (
	_ "embed"
	"encoding/json"
	"log"
	"maps"
	"os"
	"reflect"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

//go:embed additions.yaml
var additions []byte

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: generate CRD OUTPUT")
	}
	crd, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	schema, err := generate(crd)
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[2], schema, 0o644); err != nil {
		log.Fatal(err)
	}
}

// schema is a JSON Schema, or its map of properties.
type schema = map[string]any

func generate(crdText []byte) ([]byte, error) {
	var crd struct {
		Spec struct {
			Versions []struct {
				Schema struct{ OpenAPIV3Schema schema }
			}
		}
	}
	if err := yaml.Unmarshal(crdText, &crd); err != nil {
		return nil, err
	}
	root := crd.Spec.Versions[0].Schema.OpenAPIV3Schema
	root["properties"].(schema)["metadata"] = metadata()
	convert(root)
	base, err := json.Marshal(root)
	if err != nil {
		return nil, err
	}
	patch, err := yaml.YAMLToJSON(additions)
	if err != nil {
		return nil, err
	}
	merged, err := jsonpatch.MergePatch(base, patch)
	if err != nil {
		return nil, err
	}
	// The merge leaves keys in no fixed order; a map sorts them.
	var sorted schema
	if err := json.Unmarshal(merged, &sorted); err != nil {
		return nil, err
	}
	out, err := json.MarshalIndent(sorted, "", "  ")
	return append(out, '\n'), err
}

// metadata names the fields of an object's metadata, which a CRD leaves open.
func metadata() schema {
	properties := schema{}
	for field := range reflect.TypeFor[metav1.ObjectMeta]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		properties[name] = schema{}
	}
	return schema{"type": "object", "properties": properties}
}

// convert closes a schema to unknown fields, and drops the keywords that only
// Kubernetes knows.
func convert(s schema) {
	maps.DeleteFunc(s, func(keyword string, _ any) bool {
		return keyword == "format" || strings.HasPrefix(keyword, "x-kubernetes-")
	})
	if items, ok := s["items"].(schema); ok {
		convert(items)
	}
	if properties, ok := s["properties"].(schema); ok {
		s["additionalProperties"] = false
		for _, property := range properties {
			convert(property.(schema))
		}
	}
}
