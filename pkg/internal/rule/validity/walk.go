package validity

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// concern has some of the constraints on some structs of k8s.io/api.
type concern map[reflect.Type]constraints

// constraints are what the API server asks of one struct. Types, enums, labels
// and fields that exclude each other are left out, since merging sees to those.
type constraints struct {
	required fields
	// formats apply to a scalar field, or to each scalar of a list or a map.
	// keyFormats apply to the keys of a map.
	formats, keyFormats formats
	checks              []check
}

// check looks at how fields go together. Unless it is of a pod or a whole spec,
// it looks only below its struct, which lets it judge a rule's new item at load.
type check struct {
	run func(*value)
	// reads spares the check while none of these fields has changed. In a pod's
	// spec they stand for the containers' fields as well. Nil is any field.
	reads fields
}

type (
	fields  []string
	formats map[string]format
)

// constraintsByModel joins the concerns.
var constraintsByModel = sync.OnceValue(func() concern {
	all := concern{}
	for _, c := range []concern{
		metadata(), selectors(), pods(), podAnnotations(), containers(), ports(), variables(), handlers(), resources(), mounts(), volumes(),
		drivers(), projections(), security(), operatingSystems(), hostNamespaces(), dns(), placement(), labelKeys(),
		workloads(), jobs(), indexes(), services(), ingresses(), configData(), claims(), scaling(), metrics(),
	} {
		for model, more := range c {
			known := all[model]
			all[model] = constraints{
				required:   slices.Concat(known.required, more.required),
				formats:    joinFormats(known.formats, more.formats),
				keyFormats: joinFormats(known.keyFormats, more.keyFormats),
				checks:     slices.Concat(known.checks, more.checks),
			}
		}
	}
	return all
})

func joinFormats(a, b formats) formats {
	joined := formats{}
	maps.Copy(joined, a)
	maps.Copy(joined, b)
	return joined
}

var (
	podSpecModel     = reflect.TypeFor[corev1.PodSpec]()
	podTemplateModel = reflect.TypeFor[corev1.PodTemplateSpec]()
)

// walk checks the parts of the value that have changed. An edit shares all that
// it leaves alone, so comparing pointers finds them without parsing the rest.
func (v *value) walk() {
	switch {
	case v.node == v.sent:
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
	return containers.blank() && len(containers.sent.Items()) == 0
}

func (v *value) walkFields() {
	rules := constraintsByModel()[v.t.Model]
	changed := appendChangedKeys(nil, v.sent, v.node)
	for _, key := range changed {
		field := v.get(key)
		field.checkFormats(rules.formats[key], rules.keyFormats[key])
		// The API server discards what admission writes to a status.
		if key != "status" {
			field.walk()
		}
	}
	if !v.report.overlay {
		for _, key := range rules.required {
			field := v.get(key)
			field.require(isRequired, v)
			// A struct that a new parent leaves out reads as an empty one, which lacks fields of its own.
			if v.sent == nil && v.node.Get(key) == nil {
				field.walk()
			}
		}
	}
	if v.t.Model == podSpecModel {
		changed = append(changed, changedContainerKeys(v)...)
	}
	for _, c := range rules.checks {
		if c.reads == nil || slices.ContainsFunc(c.reads, func(key string) bool { return slices.Contains(changed, key) }) {
			c.run(v)
		}
	}
}

const (
	isRequired = "is required"
	isNotValid = "is not a valid value here"
)

func (v *value) checkFormats(ofValues, ofKeys format) {
	if ofValues == nil && ofKeys == nil {
		return
	}
	if v.node.IsScalar() {
		v.conform(ofValues, v.node)
	}
	for _, part := range slices.Concat(v.items(), v.entries()) {
		if part.node == part.sent {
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

func appendChangedKeys(keys []string, before, after *jsontree.Node) []string {
	for _, m := range after.Members() {
		if before.Get(m.Key) != m.Value {
			keys = append(keys, m.Key)
		}
	}
	for _, m := range before.Members() {
		if after.Get(m.Key) == nil {
			keys = append(keys, m.Key)
		}
	}
	return keys
}

// changedContainerKeys returns the fields that have changed in any container of a pod.
func changedContainerKeys(pod *value) []string {
	var keys []string
	for _, list := range []string{kubeschema.AppContainers, kubeschema.InitContainers} {
		before, after := pod.sent.Get(list), pod.node.Get(list)
		if before == after {
			continue
		}
		for i, origin := range jsontree.Origins(before, after) {
			keys = appendChangedKeys(keys, origin, after.Items()[i])
		}
		for i, survivor := range jsontree.Origins(after, before) {
			if survivor == nil {
				keys = appendChangedKeys(keys, before.Items()[i], nil)
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
