package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// withFunctionConfig adds to rules, which may be nil, the Mutation that
// kustomize passes to a KRM function. In all else a ResourceList is a List.
func withFunctionConfig(rules *rule.Set, catalog *kubeschema.Catalog, document yamlread.Document) (*rule.Set, error) {
	config := document.Value.Get("functionConfig")
	gvk, _ := kubeschema.KindOf(config)
	if document.Value.Get("kind").Text() != "ResourceList" || gvk.Group != v1alpha1.GroupVersion.Group {
		return rules, nil
	}
	mutation := document.At("functionConfig")
	if err := mutation.CheckStrictly(); err != nil {
		return nil, err
	}
	own, err := rule.Compile(rule.FromDocument(mutation), catalog)
	if err != nil {
		return nil, err
	}
	if rules == nil {
		return rule.NewSet(catalog, own)
	}
	return rule.NewSet(catalog, append(slices.Clone(rules.Rules()), own)...)
}

// isBareKustomization reports whether a document is kustomize's own file, which needs no kind.
func isBareKustomization(document yamlread.Document) bool {
	name := filepath.Base(document.File)
	return (name == "kustomization.yaml" || name == "kustomization.yml") && document.Value.Get("kind") == nil
}

// pipelineAnnotations are the prefixes of annotations by which Helm and
// kustomize recognise an object when it comes back to them.
var pipelineAnnotations = []string{"postrenderer.helm.sh/", "internal.config.kubernetes.io/", "config.k8s.io/id"}

// keepPipelineAnnotations adds to edits what it takes to put such annotations back.
func keepPipelineAnnotations(before *jsontree.Node, afterText []byte, edits []jsontree.Edit) ([]jsontree.Edit, error) {
	kept := slices.DeleteFunc(slices.Clone(before.Get("metadata", "annotations").Members()), func(annotation jsontree.Member) bool {
		return !slices.ContainsFunc(pipelineAnnotations, func(prefix string) bool { return strings.HasPrefix(annotation.Key, prefix) })
	})
	if len(kept) == 0 {
		return edits, nil
	}
	after, err := jsontree.Parse(afterText)
	if err != nil {
		return nil, fmt.Errorf("reading the changed object: %w", err)
	}
	restored := after.Put([]string{"metadata", "annotations"}, after.Get("metadata", "annotations").With(kept...))
	return append(edits, jsontree.Diff(after, restored)...), nil
}
