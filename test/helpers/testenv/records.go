package testenv

import (
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
)

// WithoutRecords returns a copy of an object without the annotation in which the webhook records
// its edits, there or in any template. It is for comparing the webhook's result with an object
// that was made another way. Two results of the webhook should be compared with their records.
func WithoutRecords[T runtime.Object](object T) T {
	bare := object.DeepCopyObject().(T)
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(bare)
	utilruntime.Must(err)
	removeRecords(fields)
	if _, isUnstructured := any(bare).(runtime.Unstructured); !isUnstructured {
		utilruntime.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(fields, bare))
	}
	return bare
}

// removeRecords also removes a map of annotations that held nothing but a record.
func removeRecords(value any) {
	items, _ := value.([]any)
	for _, item := range items {
		removeRecords(item)
	}
	holder, _ := value.(map[string]any)
	for _, field := range holder {
		removeRecords(field)
	}
	metadata, _ := holder["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	if _, found := annotations[v1alpha1.EditsAnnotation]; !found {
		return
	}
	delete(annotations, v1alpha1.EditsAnnotation)
	if len(annotations) == 0 {
		delete(metadata, "annotations")
	}
}

// PatchWithoutRecords returns a JSON Patch without the operations that add a map of annotations
// with nothing but a record in it. Text that is no patch is returned as it is.
func PatchWithoutRecords(patch string) string {
	var operations []json.RawMessage
	if json.Unmarshal([]byte(patch), &operations) != nil {
		return patch
	}
	rest, err := json.Marshal(slices.DeleteFunc(operations, addsOnlyARecord))
	utilruntime.Must(err)
	return string(rest)
}

func addsOnlyARecord(text json.RawMessage) bool {
	var operation struct {
		Op, Path string
		Value    map[string]string
	}
	if json.Unmarshal(text, &operation) != nil {
		return false
	}
	addsAnnotations := operation.Op == "add" && strings.HasSuffix(operation.Path, "/metadata/annotations")
	return addsAnnotations && len(operation.Value) == 1 && operation.Value[v1alpha1.EditsAnnotation] != ""
}
