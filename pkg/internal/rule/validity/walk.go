package validity

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

var (
	podSpecModel     = reflect.TypeFor[corev1.PodSpec]()
	podTemplateModel = reflect.TypeFor[corev1.PodTemplateSpec]()
)

// walk checks the parts of the value that have changed. An edit shares all that
// it leaves alone, so comparing pointers finds them without parsing the rest.
func (v *value) walk() {
	switch {
	case v.node == v.original:
		return
	case v.node.Kind() == jsontree.Array:
		for _, item := range v.items() {
			item.walk()
		}
	case v.node.Kind() == jsontree.Object && !v.isOtherTemplate():
		v.walkFields()
	}
}

// isOtherTemplate reports whether a custom kind has something else where a pod template may be.
func (v *value) isOtherTemplate() bool {
	if v.t.Model != podTemplateModel || v.report.kind.Builtin {
		return false
	}
	containers := v.get("spec", kubeschema.AppContainers)
	return containers.blank() && len(containers.original.Items()) == 0
}

func (v *value) walkFields() {
	rules := constraintsByModel()[v.t.Model]
	changed := jsontree.ChangedKeys(v.original, v.node)
	for _, key := range changed {
		field := v.get(key)
		field.checkFormats(rules.formats[key], rules.keyFormats[key])
		// The API server discards what admission writes to a status, unless that is what the request is for.
		if key != "status" || v.report.kind.Subresource == kubeschema.StatusSubresource {
			field.walk()
		}
	}
	if !v.isInPartialTemplate() {
		v.requireFields(rules.required)
	}
	if v.t.Model == podSpecModel {
		changed = append(changed, changedContainerKeys(v)...)
	}
	for _, c := range rules.checks {
		if c.isAffectedBy(changed) {
			c.run(v)
		}
	}
}

func (v *value) requireFields(required fields) {
	for _, key := range required {
		field := v.get(key)
		field.require(isRequired, v)
		// A required struct that a new parent leaves out defaults to an empty one. It is
		// not among the changed keys, but may lack required fields of its own.
		if v.original == nil && v.node.Get(key) == nil {
			field.walk()
		}
	}
}

const (
	isRequired = "is required"
	isNotValid = "is not a valid value here"
)

// checkFormats checks a scalar, or the changed items or entries of a list or a map.
// Either format may be nil, and then accepts anything.
func (v *value) checkFormats(ofValues, ofKeys format) {
	if ofValues == nil && ofKeys == nil {
		return
	}
	if v.node.IsScalar() {
		v.conform(ofValues, v.node)
	}
	for _, part := range slices.Concat(v.items(), v.entries()) {
		if part.node == part.original {
			continue
		}
		part.conform(ofValues, part.node)
		if part.key != "" {
			part.conform(ofKeys, jsontree.NewString(part.key))
		}
	}
}

// conform refuses the value if a scalar, which is its own or its key, breaks a format.
func (v *value) conform(f format, scalar *jsontree.Node) {
	if f == nil || !scalar.IsScalar() {
		return
	}
	if reason := f(scalar); reason != "" {
		v.refuse(reason)
		v.report.redact(isNotValid)
	}
}

// changedContainerKeys returns the fields that have changed in any container of a pod.
func changedContainerKeys(pod *value) []string {
	var keys []string
	for _, list := range kubeschema.ContainerLists {
		before := pod.original.Get(list)
		after := pod.node.Get(list)
		if before == after {
			continue
		}
		for i, origin := range jsontree.Origins(before, after) {
			keys = append(keys, jsontree.ChangedKeys(origin, after.Items()[i])...)
		}
		// Every field of a container that was removed counts as changed.
		for i, survivor := range jsontree.Origins(after, before) {
			if survivor == nil {
				keys = append(keys, jsontree.ChangedKeys(before.Items()[i], nil)...)
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
