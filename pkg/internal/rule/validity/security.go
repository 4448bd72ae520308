package validity

import (
	"math"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func security() concern {
	id := between(0, math.MaxInt32)
	annotations := constraints{checks: []check{{run: profileAnnotationsAreValid}, {run: appArmorAnnotationsSuitThePod}}}
	return concern{
		reflect.TypeFor[corev1.PodSecurityContext](): {
			formats: formats{"runAsUser": id, "runAsGroup": id, "fsGroup": id, "supplementalGroups": id},
		},
		reflect.TypeFor[corev1.SecurityContext](): {
			formats: formats{"runAsUser": id, "runAsGroup": id},
			checks:  []check{{run: privilegesCanEscalate}},
		},
		reflect.TypeFor[corev1.SeccompProfile](): {
			required: fields{"type"},
			formats:  formats{"localhostProfile": relativePath},
			checks:   []check{{run: localProfileIsNamed}},
		},
		reflect.TypeFor[corev1.AppArmorProfile](): {
			required: fields{"type"},
			formats:  formats{"localhostProfile": allOf(notEmpty, unpadded, atMost(4095))},
			checks:   []check{{run: localProfileIsNamed}},
		},
		podSpecModel:                  {checks: []check{{nonRootIsNotUserZero, fields{"securityContext", "name"}}}},
		podTemplateModel:              annotations,
		reflect.TypeFor[corev1.Pod](): annotations,
	}
}

func privilegesCanEscalate(context *value) {
	escalation := context.get("allowPrivilegeEscalation")
	if !escalation.isFalse() {
		return
	}
	if privileged := context.get("privileged"); privileged.isTrue() {
		escalation.refuse("cannot be false in a privileged container", privileged)
	}
	if admin := byText(context.get("capabilities", "add").items())["CAP_SYS_ADMIN"]; admin != nil {
		escalation.refuse("cannot be false beside CAP_SYS_ADMIN", admin)
	}
}

func localProfileIsNamed(profile *value) {
	kind := profile.get("type")
	name := profile.get("localhostProfile")
	if !kind.is(string(corev1.SeccompProfileTypeLocalhost)) {
		name.forbid("needs type Localhost", kind)
	} else if !name.present() {
		name.refuse("is required with type Localhost", kind)
	}
}

// effectiveSetting returns a field of a container's security context, or else of the pod's.
func effectiveSetting(pod, container *value, keys ...string) *value {
	if own := container.get("securityContext").get(keys...); own.present() {
		return own
	}
	return pod.get("securityContext").get(keys...)
}

func nonRootIsNotUserZero(pod *value) {
	podIsRoot := pod.get("securityContext", "runAsUser").is("0")
	for _, container := range containersOf(pod) {
		if !podIsRoot && container.node.Get("securityContext", "runAsUser").Text() != "0" {
			continue
		}
		user := effectiveSetting(pod, container, "runAsUser")
		nonRoot := effectiveSetting(pod, container, "runAsNonRoot")
		if user.is("0") && nonRoot.isTrue() {
			const reason = "the kubelet does not start user 0 beside runAsNonRoot"
			container.get("securityContext", "runAsUser").cannotWork(reason, nonRoot, user)
		}
	}
}

func profileAnnotationsAreValid(pod *value) {
	var names map[string]*value
	for _, m := range pod.node.Get("metadata", "annotations").Members() {
		container, isAppArmor := strings.CutPrefix(m.Key, corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix)
		isSeccomp := m.Key == corev1.SeccompPodAnnotationKey || strings.HasPrefix(m.Key, corev1.SeccompContainerAnnotationKeyPrefix)
		if !isAppArmor && !isSeccomp {
			continue
		}
		annotation := pod.get("metadata", "annotations", m.Key)
		if isSeccomp {
			annotation.conform(seccompAnnotation, annotation.node)
			continue
		}
		annotation.conform(appArmorAnnotation, annotation.node)
		if names == nil {
			names = byText(each(containersOf(pod.get("spec")), "name"))
		}
		if names[container] == nil {
			annotation.refuse("the pod has no container of this name")
		}
	}
}

func unpadded(scalar *jsontree.Node) string {
	if strings.TrimSpace(scalar.Text()) != scalar.Text() {
		return "cannot start or end with a space"
	}
	return ""
}

// appArmorAnnotationsSuitThePod compares the pod's profile with the annotation of each container that has no profile of its own.
func appArmorAnnotationsSuitThePod(pod *value) {
	profile := pod.get("spec", "securityContext", "appArmorProfile")
	if !profile.present() || (isPod(pod) && pod.report.isUpdate()) {
		return
	}
	// In a Pod, the API server first copies an annotation that names a profile to its container.
	isCopied := isPod(pod) || !pod.report.kind.Builtin
	for _, container := range containersOf(pod.get("spec")) {
		own := container.get("securityContext", "appArmorProfile")
		key := corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix + container.get("name").text()
		annotation := pod.get("metadata", "annotations", key)
		hasOwnProfile := own.present() || (isCopied && !annotation.blank())
		if hasOwnProfile || annotation.is(kubeschema.ProfileText(profile.node)) {
			continue
		}
		annotation.forbid("disagrees with the pod's appArmorProfile", profile, own)
	}
}

func seccompAnnotation(scalar *jsontree.Node) string {
	if file, ok := strings.CutPrefix(scalar.Text(), corev1.SeccompLocalhostProfileNamePrefix); ok {
		return relativePath(jsontree.NewString(file))
	}
	named := oneOf(corev1.SeccompProfileRuntimeDefault, corev1.SeccompProfileNameUnconfined, corev1.DeprecatedSeccompProfileDockerDefault)
	return named(scalar)
}

func appArmorAnnotation(scalar *jsontree.Node) string {
	if strings.HasPrefix(scalar.Text(), corev1.DeprecatedAppArmorBetaProfileNamePrefix) {
		return ""
	}
	named := oneOf(corev1.DeprecatedAppArmorBetaProfileRuntimeDefault, corev1.DeprecatedAppArmorBetaProfileNameUnconfined)
	return orEmpty(named)(scalar)
}
