package kubeschema

import (
	"fmt"
	"maps"
	"reflect"
)

// OldestKnownMinor is the oldest release of Kubernetes that CheckRelease can describe.
const OldestKnownMinor = 34

// A prerequisite is what a cluster needs in order to store a field or a value.
type prerequisite struct {
	// minor is the release that brought it, or 0 if the oldest known release has it.
	minor int
	// gate is the feature gate that must be on, if there is one.
	gate string
}

// CheckRelease refuses a field of a Struct, or the text of a scalar, that
// Kubernetes 1.<minor> with its default feature gates cannot store. minor must be
// at least OldestKnownMinor. A release that is newer than k8s.io/api is taken to
// be the same as the one that k8s.io/api describes.
func (t *Type) CheckRelease(name string, minor int) error {
	needed := t.prerequisites[name]
	if minor < needed.minor {
		member := "value"
		if t.Shape == Struct {
			member = "field"
		}
		return UnavailableError(fmt.Sprintf("Kubernetes 1.%d lacks this %s, which came in 1.%d", minor, member, needed.minor))
	}
	if needed.gate != "" && !isOnByDefault(needed.gate, minor) {
		return UnavailableError(fmt.Sprintf("this needs the feature gate %s, which may be off in Kubernetes 1.%d", needed.gate, minor))
	}
	return nil
}

// addReleases records when the newer fields or values of a Go type came, in a
// type that is still being built.
func addReleases(t *Type, goType reflect.Type) {
	additions := upstreamAdditions(qualifiedName(goType))
	if additions == nil {
		return
	}
	t.prerequisites = map[string]prerequisite{}
	for name, minor := range additions {
		t.prerequisites[name] = prerequisite{minor: minor}
	}
}

// addGates records the gates of a Struct that is still being built. A gate that
// holds back only some values goes on a copy of the field's type, since other
// fields of that type may take those values freely.
func addGates(t *Type) {
	for _, gated := range gatedFields[modelName(t.Model)] {
		if isOnByDefault(gated.gate, OldestKnownMinor) {
			continue
		}
		if gated.values == nil {
			t.requireGate(gated.gate, gated.field)
			continue
		}
		scalar := t.Child(gated.field).clone()
		scalar.requireGate(gated.gate, gated.values...)
		t.setFieldType(gated.field, scalar)
	}
}

// requireGate copies the map that it changes, since the type may share it with
// the one that it was cloned from.
func (t *Type) requireGate(gate string, names ...string) {
	prerequisites := map[string]prerequisite{}
	maps.Copy(prerequisites, t.prerequisites)
	for _, name := range names {
		needed := prerequisites[name]
		needed.gate = gate
		prerequisites[name] = needed
	}
	t.prerequisites = prerequisites
}
