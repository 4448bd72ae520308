// Package schema holds mutation.schema.json, the JSON Schema of a rule file for editors.
package schema

//go:generate go run ./generate ../crd/kubegraft.io_mutations.yaml mutation.schema.json
