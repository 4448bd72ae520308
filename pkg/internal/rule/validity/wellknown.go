package validity

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// wellKnownKeys are map keys that can be in a problem's path though no rule wrote them.
// For example, a rule that changes a Secret's type can make tls.crt required.
var wellKnownKeys = []string{
	corev1.AnnotationLoadBalancerSourceRangesKey,
	corev1.AnnotationTopologyMode,
	corev1.BasicAuthUsernameKey,
	corev1.DeprecatedAnnotationTopologyAwareHints,
	corev1.DockerConfigJsonKey,
	corev1.DockerConfigKey,
	corev1.MirrorPodAnnotationKey,
	corev1.PodDeletionCost,
	corev1.SSHAuthPrivateKey,
	corev1.ServiceAccountNameKey,
	corev1.TLSCertKey,
	corev1.TLSPrivateKeyKey,
	corev1.TolerationsAnnotationKey,
	string(corev1.ResourceStorage),
}

// IsWellKnownKey reports whether a key in a problem's path is one that Kubernetes
// defines. It is not a user's text, so a message that hides the object may name it.
func IsWellKnownKey(key string) bool { return slices.Contains(wellKnownKeys, key) }
