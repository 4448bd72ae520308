package history_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
)

// forComparison returns what must be equal in a stored workload and in one that is
// created afresh from its twin.
func forComparison(object, twin *unstructured.Unstructured) any {
	return withAddedItemsLast("", contents(object), contents(twin))
}

// contents leaves out what the server and the tools keep for themselves, the records,
// and the claim templates, which stay as they were created.
func contents(object *unstructured.Unstructured) map[string]any {
	object = object.DeepCopy()
	for _, holder := range []map[string]any{object.Object, templateOf(object)} {
		for _, key := range []string{v1alpha1.EditsAnnotation, corev1.LastAppliedConfigAnnotation, "deprecated.daemonset.template.generation"} {
			unstructured.RemoveNestedField(holder, "metadata", "annotations", key)
		}
		if annotations, _ := field(holder, "metadata.annotations").(map[string]any); len(annotations) == 0 {
			unstructured.RemoveNestedField(holder, "metadata", "annotations")
		}
	}
	unstructured.RemoveNestedField(object.Object, "spec", "volumeClaimTemplates")
	kept := map[string]any{"spec": object.Object["spec"]}
	for _, key := range []string{"labels", "annotations", "finalizers"} {
		if value := field(object.Object, "metadata."+key); value != nil {
			kept[key] = value
		}
	}
	return kept
}

// withAddedItemsLast sorts the items that the user does not have to the end of each
// list, since an edit that is made again keeps its place, and on create has none to
// keep. The user's own items stay in their order.
func withAddedItemsLast(key string, value, own any) any {
	switch value := value.(type) {
	case map[string]any:
		ownFields, _ := own.(map[string]any)
		result := map[string]any{}
		for key, child := range value {
			result[key] = withAddedItemsLast(key, child, ownFields[key])
		}
		return result
	case []any:
		if key == "args" || key == "command" {
			return value
		}
		ownItems, _ := own.([]any)
		var users, added []any
		for _, item := range value {
			if i := slices.IndexFunc(ownItems, func(ownItem any) bool { return identity(ownItem) == identity(item) }); i >= 0 {
				users = append(users, withAddedItemsLast("", item, ownItems[i]))
			} else {
				added = append(added, withAddedItemsLast("", item, nil))
			}
		}
		slices.SortFunc(added, func(a, b any) int { return strings.Compare(identity(a), identity(b)) })
		return append(users, added...)
	default:
		return value
	}
}

// identity tells an item from the others of its list.
func identity(item any) string {
	for _, key := range []string{"mountPath", "containerPort", "name"} {
		if value := field(item, key); value != nil {
			return fmt.Sprint(value)
		}
	}
	return fmt.Sprint(item)
}

// mergedLists are the lists among the topics that an apply merges item by item.
var mergedLists = []string{"containers", "initContainers", "env", "ports", "volumes", "volumeMounts", "imagePullSecrets", "finalizers"}

// leaves returns, by path, the values that an apply writes as a whole. Those are
// scalars, the other lists, and nodeSelector, which is an atomic map.
func leaves(value any) map[string]any {
	found := map[string]any{}
	var walk func(path, key string, value any)
	walk = func(path, key string, value any) {
		fields, isMap := value.(map[string]any)
		items, isList := value.([]any)
		switch {
		case isMap && key != "nodeSelector":
			for key, child := range fields {
				walk(path+"."+key, key, child)
			}
		case isList && slices.Contains(mergedLists, key):
			for _, item := range items {
				walk(path+"["+identity(item)+"]", "", item)
			}
		default:
			found[path] = value
		}
	}
	walk("", "", value)
	return found
}

// changes returns the new value of each leaf that differs, which is nil if the leaf is gone.
func changes(before, after map[string]any) map[string]any {
	changed := map[string]any{}
	for _, side := range []map[string]any{before, after} {
		for path := range side {
			if !reflect.DeepEqual(before[path], after[path]) {
				changed[path] = after[path]
			}
		}
	}
	return changed
}

// hasEveryChange reports whether a stored template has all that the user has changed in their own.
func hasEveryChange(stored, before, after map[string]any) bool {
	storedLeaves := leaves(stored)
	for path, value := range changes(leaves(before), leaves(after)) {
		if !reflect.DeepEqual(storedLeaves[path], value) {
			return false
		}
	}
	return true
}
