package kubeschema

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// beyondWildcards has the kinds that no wildcard stands for. A rule that wants one must name it.
var beyondWildcards = sets.New(
	// These are never stored. The API server refuses a review that has a label.
	GroupKind{Kind: "Binding"},
	GroupKind{Kind: "ComponentStatus"},
	GroupKind{Group: "authentication.k8s.io", Kind: AnyName},
	GroupKind{Group: "authorization.k8s.io", Kind: AnyName},
	GroupKind{Group: "metrics.k8s.io", Kind: AnyName},
	GroupKind{Group: "custom.metrics.k8s.io", Kind: AnyName},
	GroupKind{Group: "external.metrics.k8s.io", Kind: AnyName},
	GroupKind{Group: "kustomize.config.k8s.io", Kind: AnyName},

	// Controllers write these many times a second, and rewrite them from other objects.
	GroupKind{Kind: "Event"},
	GroupKind{Kind: "Endpoints"},
	GroupKind{Group: "events.k8s.io", Kind: AnyName},
	GroupKind{Group: "coordination.k8s.io", Kind: AnyName},
	GroupKind{Group: "discovery.k8s.io", Kind: AnyName},
	GroupKind{Group: "internal.apiserver.k8s.io", Kind: AnyName},
	GroupKind{Group: "resource.k8s.io", Kind: "ResourceSlice"},
	GroupKind{Group: "storage.k8s.io", Kind: "CSIStorageCapacity"},
	GroupKind{Group: "cilium.io", Kind: "CiliumEndpoint"},
	GroupKind{Group: "cilium.io", Kind: "CiliumEndpointSlice"},

	// A node cannot join, or a Pod get its address, unless these can be written. They are in no
	// namespace that could be excluded. Under failurePolicy Fail, a webhook that is
	// down and is called for them would keep its own Pods from ever starting again.
	GroupKind{Kind: "Node"},
	GroupKind{Group: "certificates.k8s.io", Kind: "CertificateSigningRequest"},
	GroupKind{Group: "networking.k8s.io", Kind: "IPAddress"},
	GroupKind{Group: "storage.k8s.io", Kind: "CSINode"},
	GroupKind{Group: "cilium.io", Kind: "CiliumIdentity"},
	GroupKind{Group: "cilium.io", Kind: "CiliumNode"},
	GroupKind{Group: "crd.projectcalico.org", Kind: "BlockAffinity"},
	GroupKind{Group: "crd.projectcalico.org", Kind: "IPAMBlock"},
	GroupKind{Group: "crd.projectcalico.org", Kind: "IPAMHandle"},

	// These are how a bad rule or a broken webhook is mended, so neither may stand in their way.
	// The API server sees to that for its own admission kinds, and sends them to no webhook.
	GroupKind{Group: "admissionregistration.k8s.io", Kind: AnyName},
	GroupKind{Group: "kubegraft.io", Kind: AnyName},
)

// MustBeNamed reports whether a kind is one that no wildcard stands for.
func MustBeNamed(gk GroupKind) bool { return beyondWildcards.Has(gk) || GroupMustBeNamed(gk.Group) }

// GroupMustBeNamed reports whether that is so for every kind of a group.
func GroupMustBeNamed(group string) bool {
	return beyondWildcards.Has(GroupKind{Group: group, Kind: AnyName})
}

// BeyondWildcards returns the whole groups, and the other kinds, that no wildcard stands for.
func BeyondWildcards() (groups []string, kinds []GroupKind) {
	for gk := range beyondWildcards {
		if gk.Kind == AnyName {
			groups = append(groups, gk.Group)
		} else {
			kinds = append(kinds, gk)
		}
	}
	slices.Sort(groups)
	slices.SortFunc(kinds, func(a, b GroupKind) int { return slices.Compare([]string{a.Group, a.Kind}, []string{b.Group, b.Kind}) })
	return groups, kinds
}
