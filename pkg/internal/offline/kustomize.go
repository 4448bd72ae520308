package offline

import (
	"path/filepath"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// hasFunctionConfig reports whether a document is the ResourceList that kustomize
// passes to a KRM function, with a rule as the function's configuration. In all
// else a ResourceList is a List.
func hasFunctionConfig(document yamlread.Document) bool {
	if document.Value.Get("kind").Text() != "ResourceList" {
		return false
	}
	gvk, err := kubeschema.KindOf(document.Value.Get("functionConfig"))
	return err == nil && gvk.Group == v1alpha1.GroupVersion.Group
}

// withFunctionConfig returns a set of the rules and the one that a ResourceList brings.
func withFunctionConfig(rules *rule.Set, resourceList yamlread.Document) (*rule.Set, error) {
	mutation := resourceList.At("functionConfig")
	// The document was read as a manifest, in which a repeated key is only a
	// warning. In a rule it is an error, wherever the rule comes from.
	if err := mutation.CheckStrictly(); err != nil {
		return nil, err
	}
	own, err := rule.Compile(rule.FromDocument(mutation), rules.Catalog())
	if err != nil {
		return nil, err
	}
	return rule.NewSet(rules.Catalog(), append(slices.Clone(rules.Rules()), own)...)
}

// isBareKustomization reports whether a document is kustomize's own file, which needs no kind.
func isBareKustomization(document yamlread.Document) bool {
	return isKustomizationFile(document) && document.Value.Get("kind") == nil
}

func isKustomizationFile(document yamlread.Document) bool {
	name := filepath.Base(document.File)
	return name == "kustomization.yaml" || name == "kustomization.yml"
}
