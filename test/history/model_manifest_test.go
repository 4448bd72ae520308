package history_test

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

// assemble returns the manifest that has one of the choices of each topic, given in JSON.
func assemble(kind workload, name string, choices map[string]string) (*unstructured.Unstructured, error) {
	manifest := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(kind.text("containers: [{name: app, image: 'nginx:1'}]")), manifest); err != nil {
		return nil, err
	}
	manifest.SetName(name)
	for _, topic := range slices.Sorted(maps.Keys(choices)) {
		var choice map[string]map[string]any
		if err := json.Unmarshal([]byte(choices[topic]), &choice); err != nil {
			return nil, err
		}
		add(manifest.Object, choice["object"])
		add(templateOf(manifest), choice["pod"])
		add(field(templateOf(manifest), "spec.containers.app").(map[string]any), choice["app"])
	}
	return manifest, nil
}

// add merges maps, and appends to lists.
func add(target, addition map[string]any) {
	for key, value := range addition {
		switch present := target[key].(type) {
		case map[string]any:
			add(present, value.(map[string]any))
		case []any:
			target[key] = append(present, value.([]any)...)
		default:
			target[key] = value
		}
	}
}
