// Command chartkinds prints the group and resource of each built-in kind, as YAML.
// The chart needs them to grant lookups.kinds, and has no cluster to ask.
package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func main() {
	fmt.Println("# Written by make generate. Do not edit.")
	resources := kubeschema.ResourcesByKindName()
	for _, name := range slices.Sorted(maps.Keys(resources)) {
		fmt.Printf("%s: {group: %q, resource: %s}\n", name, resources[name].Group, resources[name].Resource)
	}
}
