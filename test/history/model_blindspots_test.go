package history_test

import (
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// In these sorts of change, Kubernetes shows a webhook nothing that it would not also show
// if the user had changed nothing. Only client-side apply tells the two apart, by its last
// applied configuration. So the model makes no such change with another tool.

// catchesUpWithRules reports whether the user changes a value of their own into what the rules
// have made of it: they start to send the very value that a rule overwrote theirs with, stop
// sending a value that a rule removes, or add a rule's item to an atomic list of their own.
func catchesUpWithRules(twinBefore, twinAfter, stored *unstructured.Unstructured) bool {
	before, storedLeaves := leaves(contents(twinBefore)), leaves(contents(stored))
	for path, value := range changes(before, leaves(contents(twinAfter))) {
		if before[path] != nil && (reflect.DeepEqual(value, storedLeaves[path]) || sharesNewMember(before[path], value, storedLeaves[path])) {
			return true
		}
	}
	return false
}

// leavesValueToRules reports whether the user stops sending the very value that a rule now
// overwrites theirs with, or the very item that a rule adds to their atomic list. That looks like
// the same manifest again, for an object that was edited before there was a record.
func leavesValueToRules(twinBefore, twinAfter, fresh *unstructured.Unstructured) bool {
	return catchesUpWithRules(twinAfter, twinBefore, fresh)
}

// takenOver has the paths of the values that a rule added, and that the user then put into the manifest.
type takenOver map[string]bool

func (t takenOver) note(twinBefore, twinAfter, stored *unstructured.Unstructured) {
	storedLeaves := leaves(contents(stored))
	for path, value := range changes(leaves(contents(twinBefore)), leaves(contents(twinAfter))) {
		t[path] = value != nil && reflect.DeepEqual(value, storedLeaves[path])
	}
}

// isHandedBack reports whether the user stops sending such a value while a rule still adds it. A
// replace owns only the fields that it changes, so nothing shows that the user ever sent this one.
func (t takenOver) isHandedBack(twinBefore, twinAfter, fresh *unstructured.Unstructured) bool {
	before, freshLeaves := leaves(contents(twinBefore)), leaves(contents(fresh))
	for path, value := range changes(before, leaves(contents(twinAfter))) {
		if t[path] && value == nil && reflect.DeepEqual(before[path], freshLeaves[path]) {
			return true
		}
	}
	return false
}

// sharesNewMember reports whether two lists or maps have a member in common that an original lacks.
func sharesNewMember(original, a, b any) bool {
	return slices.ContainsFunc(members(a), func(member string) bool {
		return slices.Contains(members(b), member) && !slices.Contains(members(original), member)
	})
}

// members returns the items of a list or the entries of a map, as text.
func members(value any) []string {
	var texts []string
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			texts = append(texts, fmt.Sprint(item))
		}
	case map[string]any:
		for key, child := range value {
			texts = append(texts, fmt.Sprint(key, "=", child))
		}
	}
	return texts
}
