package validity

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func containers() concern {
	return concern{
		reflect.TypeFor[corev1.Container](): {
			required: fields{"name", "image"},
			formats:  formats{"name": dnsLabel},
			checks:   []check{{imageIsTrimmed, fields{"image"}}, distinct("resizePolicy", "resourceName")},
		},
		reflect.TypeFor[corev1.ContainerResizePolicy](): {required: fields{"resourceName", "restartPolicy"}},
		podSpecModel: {checks: []check{
			{containerNamesAreDistinct, fields{"name"}},
			{onlySidecarsRestart, fields{"restartPolicy"}},
			{
				initContainersHaveNoHandlers,
				fields{"restartPolicy", "lifecycle", "livenessProbe", "readinessProbe", "startupProbe"},
			},
			{resizingCanRestart, fields{"restartPolicy", "resizePolicy"}},
		}},
	}
}

// ofEphemeral returns the constraints of an ephemeral container, given those of any other.
func ofEphemeral(container constraints) constraints {
	container.checks = slices.Concat(container.checks, []check{{mountsHaveNoSubPath, fields{"volumeMounts"}}})
	return container
}

// mountsHaveNoSubPath has such a mount held, as the fields are that an ephemeral container cannot have at all.
func mountsHaveNoSubPath(container *value) {
	for _, mount := range container.get("volumeMounts").items() {
		for _, key := range []string{"subPath", "subPathExpr"} {
			if subPath := mount.get(key); subPath.present() {
				subPath.refuseUpdate("cannot be set in an ephemeral container")
			}
		}
	}
}

// roleOf says what part a container has in its pod.
func roleOf(container *value) kubeschema.ContainerRole {
	return kubeschema.RoleOf(container.parent.key, container.node)
}

func imageIsTrimmed(container *value) {
	if image := container.get("image"); strings.TrimSpace(image.text()) != image.text() {
		// The API server accepts it in a template, and then refuses the Pods.
		image.cannotWork("cannot start or end with a space")
	}
}

func containerNamesAreDistinct(pod *value) {
	refuseRepeats(each(containersOf(pod), "name"), "another container has this name")
}

func onlySidecarsRestart(pod *value) {
	if pod.report.minor >= 35 {
		return // Any container can have a policy of its own.
	}
	for _, container := range containersOf(pod) {
		if roleOf(container) != kubeschema.RoleSidecar {
			container.get("restartPolicy").forbid("can only be Always, in an init container")
		}
	}
}

func initContainersHaveNoHandlers(pod *value) {
	for _, container := range pod.get(kubeschema.InitContainers).items() {
		if roleOf(container) == kubeschema.RoleSidecar {
			continue
		}
		for _, key := range []string{"lifecycle", "livenessProbe", "readinessProbe", "startupProbe"} {
			container.get(key).forbid("an init container can have this only if it is a sidecar", container.get("restartPolicy"))
		}
	}
}

func resizingCanRestart(pod *value) {
	podPolicy := pod.get("restartPolicy")
	for _, container := range containersOf(pod) {
		for _, policy := range each(container.get("resizePolicy").items(), "restartPolicy") {
			if !policy.is(string(corev1.RestartContainer)) {
				continue
			}
			switch {
			case podPolicy.is(string(corev1.RestartPolicyNever)):
				policy.refuse("cannot restart a container of a pod that never restarts", podPolicy)
			case roleOf(container) == kubeschema.RoleInit && pod.report.minor >= 35:
				policy.refuse("cannot restart an init container", container.get("restartPolicy"))
			}
		}
	}
}
