package kubeschema

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// Subresource is a part of an object that has a URL of its own. The empty one is the object itself.
type Subresource string

// The subresources that rules can reach.
const (
	StatusSubresource    Subresource = "status"
	BindingSubresource   Subresource = "binding"
	EphemeralSubresource Subresource = "ephemeralcontainers"
)

// BindingKind is what a scheduler sends to a Pod's binding subresource.
var BindingKind = GroupKind{Kind: "Binding"}

type subresourceKey struct {
	parent      *Kind
	subresource Subresource
}

// Subresource describes what is sent to a subresource of a kind: for binding a Binding,
// and otherwise the whole object. Its Frozen has all that admission may not change there.
func (c *Catalog) Subresource(parent *Kind, subresource Subresource) *Kind {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	key := subresourceKey{parent, subresource}
	if kind := c.subresources[key]; kind != nil {
		return kind
	}
	kind := new(*parent)
	if subresource == BindingSubresource {
		binding := reflect.TypeFor[corev1.Binding]()
		kind = &Kind{GroupKind: BindingKind, Builtin: true, Resource: parent.Resource, Scope: parent.Scope}
		kind.Versions = []Version{{Name: "v1", Type: c.cluster.bindingType(), Go: binding, ClusterMinor: c.cluster.Minor}}
	}
	kind.Subresource = subresource
	kind.Frozen = subresourceFreezes(parent, subresource).tree()
	c.subresources[key] = kind
	return kind
}

// bindingType lacks labels in a cluster whose API server would not copy them to the Pod.
func (s *clusterSchema) bindingType() *Type {
	const gate, firstMinor = "PodTopologyLabelsAdmission", 33
	binding := FromGo(reflect.TypeFor[corev1.Binding]())
	if s.Minor == 0 || s.Minor >= firstMinor && !s.DisabledGates.Has(gate) {
		return binding
	}
	metadata := binding.Child("metadata").with(func(metadata *Type) {
		metadata.markUnavailable("labels", "this cluster does not copy a Binding's labels to its Pod, for lack of the feature gate "+gate+"; write an annotation")
	})
	return binding.with(func(binding *Type) { binding.setFieldType("metadata", metadata) })
}

// SubresourceOf returns where a client must send an object for it to take effect. That is clear
// only for a Binding, and for a Pod that gains an ephemeral container. Otherwise it is "".
func SubresourceOf(kind GroupKind, object, oldObject *jsontree.Node) Subresource {
	isNew := func(container *jsontree.Node) bool { return IsNewEphemeralContainer(container, oldObject) }
	switch {
	case kind == BindingKind:
		return BindingSubresource
	case kind == PodKind && oldObject != nil && slices.ContainsFunc(object.Get("spec", EphemeralContainers).Items(), isNew):
		return EphemeralSubresource
	default:
		return ""
	}
}

// IsNewEphemeralContainer reports whether the stored Pod, which may be nil, lacks a
// container. Once it has an ephemeral container, that can never change.
func IsNewEphemeralContainer(container, oldPod *jsontree.Node) bool {
	hasItsName := func(stored *jsontree.Node) bool { return stored.Get("name").Text() == container.Get("name").Text() }
	return !slices.ContainsFunc(oldPod.Get("spec", EphemeralContainers).Items(), hasItsName)
}

// HasStatusSubresource reports whether some version of the kind has one, or may have for all that is known.
func (k *Kind) HasStatusSubresource() bool {
	return slices.ContainsFunc(k.Versions, func(version Version) bool {
		if k.Builtin {
			return version.Type.Fields["status"] != nil
		}
		return version.statusSubresource || k.Resource == ""
	})
}

// WritableHint says what admission can change in a request to the kind's binding or status.
func (k *Kind) WritableHint() string {
	if k.Subresource == BindingSubresource {
		return "in a Binding, a rule can change only labels and those annotations that a running Pod may change"
	}
	fields := slices.Sorted(maps.Keys(k.Frozen.Field("status").Fields))
	switch {
	case !k.Frozen.HoldsAll([]string{"status"}) && len(fields) == 0:
		return "a rule for the status subresource can change only status"
	case len(fields) == 0:
		return "nothing in this kind's status is safe to edit, so no rule can change it"
	default:
		return "a rule for this kind's status subresource can change only status." + strings.Join(fields, ", status.")
	}
}
