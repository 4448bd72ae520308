//go:build !unit

package main

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"
	smd "sigs.k8s.io/structured-merge-diff/v6/schema"
)

// loadApplySchema returns the schema that server-side apply uses. client-go
// shows it only through a converted object, but it covers every built-in kind.
func loadApplySchema() (*smd.Schema, error) {
	pod := &corev1.Pod{}
	pod.APIVersion, pod.Kind = "v1", "Pod"
	typed, err := applyconfigurations.NewTypeConverter(scheme.Scheme).ObjectToTyped(pod)
	if err != nil {
		return nil, err
	}
	return typed.Schema(), nil
}

func listKeyTable(schema *smd.Schema) string {
	var rows []string
	for _, def := range schema.Types {
		// The API server discards what admission writes to a status.
		if def.Map == nil || strings.HasSuffix(def.Name, "Status") {
			continue
		}
		for _, field := range def.Fields {
			if list := field.Type.Inlined.List; list != nil && list.ElementRelationship == smd.Associative {
				rows = append(rows, fmt.Sprintf("%q: {%s},\n", def.Name+"."+field.Name, keysOf(schema, list)))
			}
		}
	}
	return fmt.Sprintf("var upstreamListKeys = map[string][]Key{\n%s}\n", sorted(rows))
}

func keysOf(schema *smd.Schema, list *smd.List) string {
	item, _ := schema.Resolve(list.ElementType)
	keys := make([]string, len(list.Keys))
	for i, name := range list.Keys {
		field, _ := item.FindField(name)
		text, _ := field.Default.(string)
		keys[i] = fmt.Sprintf("{Path: []string{%q}}", name)
		if text != "" {
			keys[i] = fmt.Sprintf("{Path: []string{%q}, Default: %q, Optional: true}", name, text)
		}
	}
	return strings.Join(keys, ", ")
}
