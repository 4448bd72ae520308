package engine

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// This file is the merge written as plainly as it can be, on plain maps, with
// its own tables for the few fields that the property tests use.

type (
	object = map[string]any
	list   = []any
)

var (
	referenceKeys = map[string][]string{
		"containers": {"name"}, "initContainers": {"name"}, "env": {"name"}, "options": {"name"},
		"volumes": {"name"}, "tolerations": {"key", "effect"}, "searches": {}, "drop": {},
	}
	referenceGroups = [][]string{{"value", "valueFrom"}, {"exec", "sleep"}, {"emptyDir", "configMap"}}
)

type referenceMerge struct {
	overwrite, first bool
}

func (m referenceMerge) value(name string, current, fragment any) any {
	keys, keyed := referenceKeys[name]
	switch fragment := fragment.(type) {
	case object:
		return m.object(current, fragment)
	case list:
		if keyed {
			return m.list(keys, current, fragment)
		}
	}
	if current == nil && name == "hostNetwork" && fragment == false {
		return nil
	}
	if current == nil || m.overwrite {
		return fragment
	}
	return current
}

func (m referenceMerge) object(current any, fragment object) any {
	merged := object{}
	if current != nil {
		merged = maps.Clone(current.(object))
	}
	for key, value := range fragment {
		if rival := referenceRival(key, merged); rival != "" && !m.overwrite {
			continue
		} else if rival != "" {
			delete(merged, rival)
		}
		if value := m.value(key, merged[key], value); value != nil {
			merged[key] = value
		}
	}
	if current == nil && len(merged) == 0 && len(fragment) > 0 {
		return nil
	}
	return merged
}

func referenceRival(key string, in object) string {
	for _, group := range referenceGroups {
		if i := slices.Index(group, key); i >= 0 && in[group[1-i]] != nil {
			return group[1-i]
		}
	}
	return ""
}

func (m referenceMerge) list(keys []string, current any, fragment list) any {
	items, _ := current.(list)
	items = slices.Clone(items)
	var added list
	for _, wanted := range fragment {
		found := false
		for i, item := range items {
			if referenceIdentity(keys, item) == referenceIdentity(keys, wanted) {
				if found = true; m.overwrite {
					items[i] = m.value("", item, wanted)
				}
			}
		}
		if !found {
			added = append(added, m.value("", nil, wanted))
		}
	}
	switch {
	case current == nil && added == nil:
		return nil
	case m.first:
		return append(append(list{}, added...), items...)
	default:
		return append(items, added...)
	}
}

func referenceIdentity(keys []string, item any) string {
	if len(keys) == 0 {
		return fmt.Sprint(item)
	}
	var values list
	for _, key := range keys {
		values = append(values, item.(object)[key])
	}
	return fmt.Sprintf("%#v", values)
}

// referenceRemove follows keys, and then removes the last or, given a name,
// the items of that name in it.
func referenceRemove(current any, keys []string, name string) any {
	parent, ok := current.(object)
	if !ok || parent[keys[0]] == nil {
		return current
	}
	parent = maps.Clone(parent)
	switch child := parent[keys[0]]; {
	case len(keys) > 1:
		parent[keys[0]] = referenceRemove(child, keys[1:], name)
	case name == "":
		delete(parent, keys[0])
	default:
		parent[keys[0]] = slices.DeleteFunc(slices.Clone(child.(list)), func(item any) bool { return item.(object)["name"] == name })
	}
	return parent
}

// referenceStep is a step, and how to do it to a pod.
type referenceStep struct {
	spec object
	do   func(pod any) any
}

func onContainers(do func(container any) any) func(any) any {
	return func(pod any) any {
		edited, spec := maps.Clone(pod.(object)), maps.Clone(pod.(object)["spec"].(object))
		containers := slices.Clone(spec["containers"].(list))
		for i, container := range containers {
			containers[i] = do(container)
		}
		edited["spec"], spec["containers"] = spec, containers
		return edited
	}
}

func referencePass(pod any, steps []referenceStep) any {
	for _, step := range steps {
		pod = step.do(pod)
	}
	return pod
}

// referenceSettle returns nil if the steps do not settle.
func referenceSettle(pod any, steps []referenceStep) any {
	sent := pod
	for range rule.MaxPasses {
		start := pod
		pod = referencePass(pod, steps)
		if reflect.DeepEqual(start, pod) {
			return referenceNet("", sent, pod)
		}
	}
	return nil
}

// referenceNet leaves out the new fields that ended up holding nothing.
func referenceNet(name string, sent, settled any) any {
	if items, ok := settled.(list); ok && name == "containers" {
		items = slices.Clone(items)
		for i, item := range items {
			var old any
			if j := slices.IndexFunc(sent.(list), func(c any) bool { return c.(object)["name"] == item.(object)["name"] }); j >= 0 {
				old = sent.(list)[j]
			}
			items[i] = referenceNet("", old, item)
		}
		return items
	}
	fields, ok := settled.(object)
	if !ok {
		return settled
	}
	old, _ := sent.(object)
	fields = maps.Clone(fields)
	for key, value := range fields {
		fields[key] = referenceNet(key, old[key], value)
		if text := fmt.Sprint(fields[key]); old[key] == nil && (text == "[]" || text == "map[]" || key == "hostNetwork" && value == false) {
			fields[key] = nil
			if _, wasNull := old[key]; !wasNull {
				delete(fields, key)
			}
		}
	}
	return fields
}
