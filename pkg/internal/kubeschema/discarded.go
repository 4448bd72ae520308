package kubeschema

import (
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
)

// DiscardsStatus reports whether the API server ignores the status that comes
// with an object, as it does wherever status is written through a subresource.
func (k *Kind) DiscardsStatus(version Version, operation admissionv1.Operation) bool {
	if k.Subresource == StatusSubresource {
		return false
	}
	if !k.Builtin {
		return version.statusSubresource
	}
	// A kubelet registers its Node and that Node's status in one request.
	createsNode := k.GroupKind == GroupKind{Kind: "Node"} && operation == admissionv1.Create
	return !createsNode
}

// IsEphemeralContainers reports whether keys lead to or into the pod's ephemeral
// containers. A new pod cannot have any, and only a subresource can change them.
func (k *Kind) IsEphemeralContainers(keys []string) bool {
	list := slices.Concat(k.PodPath, []string{"spec", EphemeralContainers})
	return k.Builtin && k.HasPod && len(keys) >= len(list) && slices.Equal(keys[:len(list)], list)
}
