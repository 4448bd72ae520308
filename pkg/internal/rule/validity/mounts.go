package validity

import (
	"path"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func mounts() concern {
	return concern{
		reflect.TypeFor[corev1.VolumeMount](): {
			required: fields{"name", "mountPath"},
			formats:  formats{"subPath": relativePath, "subPathExpr": relativePath},
			checks:   []check{{run: recursiveMountsAreReadOnly}},
		},
		reflect.TypeFor[corev1.VolumeDevice](): {
			required: fields{"name", "devicePath"},
			formats:  formats{"devicePath": noBacksteps},
		},
		reflect.TypeFor[corev1.Container](): {checks: []check{
			{oneMountToADirectory, fields{"volumeMounts", "volumeDevices"}},
			{devicesAreNotMounted, fields{"volumeMounts", "volumeDevices"}},
			{bidirectionalMountsArePrivileged, fields{"volumeMounts", "securityContext"}},
			distinct("volumeDevices", "name"),
		}},
		podSpecModel: {checks: []check{{usedVolumesExist, fields{"volumes", "volumeMounts", "volumeDevices"}}}},
	}
}

func recursiveMountsAreReadOnly(mount *value) {
	recursive := mount.get("recursiveReadOnly")
	readOnly := mount.get("readOnly")
	propagation := mount.get("mountPropagation")
	if recursive.is("", string(corev1.RecursiveReadOnlyDisabled)) {
		return
	}
	if !readOnly.isTrue() || !propagation.is("", string(corev1.MountPropagationNone)) {
		recursive.refuse("needs readOnly, and no mountPropagation", readOnly, propagation)
	}
}

func oneMountToADirectory(container *value) {
	const reason = "the container has another volume there"
	paths := slices.Concat(
		each(container.get("volumeMounts").items(), "mountPath"),
		each(container.get("volumeDevices").items(), "devicePath"),
	)
	for _, pair := range repeats(paths, func(at *value) string { return path.Join("/", at.text()) }) {
		if pair.first.is(pair.second.text()) {
			pair.second.refuse(reason, pair.first)
		} else {
			// The API server compares the text, and so misses a trailing slash.
			pair.second.cannotWork(reason, pair.first)
		}
	}
}

func devicesAreNotMounted(container *value) {
	devices := byText(each(container.get("volumeDevices").items(), "name"))
	for _, name := range each(container.get("volumeMounts").items(), "name") {
		if device := devices[name.text()]; device != nil {
			name.refuse("the container uses this volume as a device", device)
		}
	}
}

func bidirectionalMountsArePrivileged(container *value) {
	privileged := container.get("securityContext", "privileged")
	if privileged.isTrue() {
		return
	}
	for _, propagation := range each(container.get("volumeMounts").items(), "mountPropagation") {
		if propagation.is(string(corev1.MountPropagationBidirectional)) {
			propagation.refuse("can be Bidirectional only in a privileged container", privileged)
		}
	}
}

func usedVolumesExist(pod *value) {
	const missing = "the pod has no volume of this name"
	if pod.isInPartialTemplate() {
		return
	}
	volumes := byText(each(pod.get("volumes").items(), "name"))
	claims := byText(claimTemplateNames(pod))
	refuse := func(container, name *value) {
		if roleOf(container) == kubeschema.RoleEphemeral {
			name.refuseUpdate(missing) // The Pod may be older than the rule, and can never get the volume.
		} else {
			name.refuseWithout(pod.get("volumes"), missing)
		}
	}
	for _, container := range containersOf(pod) {
		for _, name := range each(container.get("volumeMounts").items(), "name") {
			if volumes[name.text()] == nil && claims[name.text()] == nil {
				refuse(container, name)
			}
		}
		for _, name := range each(container.get("volumeDevices").items(), "name") {
			if claims[name.text()] != nil {
				continue
			}
			volume := volumes[name.text()]
			switch {
			case volume == nil:
				refuse(container, name)
			case !volume.parent.get("persistentVolumeClaim").present() && !volume.parent.get("ephemeral").present():
				name.refuse("only a claim can be a device", volume.parent)
			}
		}
	}
}

// claimTemplateNames returns the volumes that a StatefulSet, or a custom kind like it, adds to its pods.
func claimTemplateNames(pod *value) []*value {
	if isPod(pod) {
		return nil
	}
	workload := pod.parent.parent
	return each(workload.get("volumeClaimTemplates").items(), "metadata", "name")
}
