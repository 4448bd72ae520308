package validity

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// concern has the constraints on one subject, such as ports, by the struct of
// k8s.io/api that they apply to. Several concerns may constrain one struct.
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

// needs returns the constraints of a struct that only has required fields.
func needs(keys ...string) constraints { return constraints{required: keys} }

// check looks at how the fields of a struct go together. It must look only below its
// struct, so that it can also judge a list item in a rule, when there is no object.
// The checks of a pod and of a whole spec are the exception: those are never list items.
type check struct {
	run func(*value)
	// reads names the fields that the check depends on, and it is skipped unless one has
	// changed. In a pod's spec, a name also stands for that field of every container.
	// A check that names none runs whenever anything in its struct has changed.
	reads fields
}

func (c check) isAffectedBy(changedKeys []string) bool {
	if c.reads == nil {
		return true
	}
	return slices.ContainsFunc(c.reads, func(key string) bool { return slices.Contains(changedKeys, key) })
}

type (
	fields  []string
	formats map[string]format
)

// constraintsByModel joins the concerns.
var constraintsByModel = sync.OnceValue(func() concern {
	concerns := []concern{
		metadata(), selectors(), pods(), podAnnotations(), containers(), ports(), variables(), handlers(),
		resources(), mounts(), volumes(), drivers(), projections(), security(), operatingSystems(),
		hostNamespaces(), dns(), placement(), labelKeys(), workloads(), jobs(), indexes(), services(),
		ingresses(), configData(), claims(), scaling(), metrics(), statuses(),
	}
	all := concern{}
	for _, c := range concerns {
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
	all[reflect.TypeFor[corev1.EphemeralContainer]()] = ofEphemeral(all[reflect.TypeFor[corev1.Container]()])
	return all
})

// Required returns the fields that a struct has, and has not empty, in every valid object of a built-in kind.
func Required(t *kubeschema.Type) []string { return constraintsByModel()[t.Model].required }

func joinFormats(a, b formats) formats {
	joined := formats{}
	maps.Copy(joined, a)
	maps.Copy(joined, b)
	return joined
}
