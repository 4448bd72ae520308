package offline

import (
	"fmt"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// pipelinePrefixes start the keys of the annotations by which Helm and kustomize
// recognise an object when it comes back to them.
var pipelinePrefixes = []string{"postrenderer.helm.sh/", "internal.config.kubernetes.io/", "config.k8s.io/id"}

func isPipelineAnnotation(key string) bool {
	for _, prefix := range pipelinePrefixes {
		if strings.HasPrefix(key, prefix) {
			return true
		}
	}
	return false
}

// restorePipelineAnnotations returns the edits that put back such annotations,
// if a rule has changed or removed any. They apply to the object as the rules left it.
func restorePipelineAnnotations(before *jsontree.Node, afterText []byte) ([]jsontree.Edit, error) {
	if afterText == nil {
		return nil, nil // The rules changed nothing.
	}
	var kept []jsontree.Member
	for _, annotation := range before.Get("metadata", "annotations").Members() {
		if isPipelineAnnotation(annotation.Key) {
			kept = append(kept, annotation)
		}
	}
	if len(kept) == 0 {
		return nil, nil
	}
	after, err := jsontree.Parse(afterText)
	if err != nil {
		return nil, fmt.Errorf("reading the changed object: %w", err)
	}
	annotations := after.Get("metadata", "annotations").With(kept...)
	restored := after.Put([]string{"metadata", "annotations"}, annotations)
	return jsontree.Diff(after, restored), nil
}
