package kubeschema

import "slices"

// LimitRangerAnnotation is where the LimitRanger plugin says what it has last filled in, as in
// "LimitRanger plugin set: cpu limit for container app; cpu limit for init container setup".
const LimitRangerAnnotation = "kubernetes.io/limit-ranger"

// IsAddedToByPlugins reports whether the standard admission plugins add to a field of a Pod's spec, or of a container,
// that already has a value. They do so before the webhooks are called, and again after one has changed the Pod.
func IsAddedToByPlugins(key string) bool {
	return slices.Contains([]string{AppContainers, InitContainers, "volumes", "tolerations", "imagePullSecrets", "volumeMounts", "resources"}, key)
}
