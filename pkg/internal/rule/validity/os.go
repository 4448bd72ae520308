package validity

import (
	"reflect"
	"regexp"
	"strings"
	"sync"
	"unicode"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func operatingSystems() concern {
	return concern{
		reflect.TypeFor[corev1.PodOS](): {required: fields{"name"}},
		reflect.TypeFor[corev1.WindowsSecurityContextOptions](): {
			formats: formats{
				"gmsaCredentialSpecName": dnsSubdomain,
				"gmsaCredentialSpec":     allOf(notEmpty, atMost(64<<10)),
				"runAsUserName":          windowsUser,
			},
		},
		podSpecModel: {checks: []check{
			{run: fieldsSuitTheOS},
			{hostProcessIsForTheWholePod, fields{"securityContext", "hostNetwork", "name"}},
		}},
	}
}

var (
	netBIOSDomain = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[^\\/:*?"<>|.][^\\/:*?"<>|]{0,14}$`)
	})
	windowsAccount = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[^"/\\:;|=,+*?<>@\[\]]+$`)
	})
)

func windowsUser(scalar *jsontree.Node) string {
	domain, account, hasDomain := strings.Cut(scalar.Text(), `\`)
	if !hasDomain {
		account = domain
	}
	validDomain := !hasDomain || netBIOSDomain().MatchString(domain) || dnsSubdomain(jsontree.NewString(strings.ToLower(domain))) == ""
	validAccount := windowsAccount().MatchString(account) && len(account) <= 104 && strings.Trim(account, ". ") != ""
	if !validDomain || !validAccount || strings.ContainsFunc(scalar.Text(), unicode.IsControl) {
		return kubeschema.Describe(scalar) + ` is not a Windows user such as ContainerUser or DOMAIN\user`
	}
	return ""
}

// foreignFields are those that a pod for one operating system cannot have.
type foreignFields struct{ spec, podContext, containerContext fields }

var foreignByOS = map[corev1.OSName]foreignFields{
	corev1.Linux: {podContext: fields{"windowsOptions"}, containerContext: fields{"windowsOptions"}},
	corev1.Windows: {
		spec: fields{"hostIPC", "hostPID", "hostUsers", "resources", "shareProcessNamespace"},
		podContext: fields{
			"appArmorProfile", "fsGroup", "fsGroupChangePolicy", "runAsGroup", "runAsUser", "seLinuxChangePolicy", "seLinuxOptions",
			"seccompProfile", "supplementalGroups", "supplementalGroupsPolicy", "sysctls",
		},
		containerContext: fields{
			"allowPrivilegeEscalation", "appArmorProfile", "capabilities", "privileged", "procMount", "readOnlyRootFilesystem",
			"runAsGroup", "runAsUser", "seLinuxOptions", "seccompProfile",
		},
	},
}

func fieldsSuitTheOS(pod *value) {
	os := pod.get("os", "name")
	foreign, known := foreignByOS[corev1.OSName(os.text())]
	if !known {
		return
	}
	forbid := func(holder *value, keys fields) {
		for _, key := range keys {
			holder.get(key).forbid("cannot be set in a pod for "+os.text(), os)
		}
	}
	forbid(pod, foreign.spec)
	forbid(pod.get("securityContext"), foreign.podContext)
	for _, container := range containersOf(pod) {
		forbid(container.get("securityContext"), foreign.containerContext)
	}
}

func hostProcessIsForTheWholePod(pod *value) {
	keys := []string{"securityContext", "windowsOptions", "hostProcess"}
	ofPod := pod.get(keys...)
	containers := containersOf(pod)
	// hostProcess is any one of the settings that is true, to name as the cause.
	var hostProcess *value
	if ofPod.isTrue() {
		hostProcess = ofPod
	}
	for _, container := range containers {
		if container.node.Get(keys...).Text() == "true" {
			hostProcess = container.get(keys...)
		}
	}
	if hostProcess == nil {
		return
	}
	if ofPod.isFalse() {
		ofPod.refuse("cannot differ from a container's", hostProcess)
	}
	for _, own := range each(containers, keys...) {
		if own.isFalse() || (!own.present() && !ofPod.isTrue()) {
			own.refuse("must be true in every container, or in none", hostProcess)
		}
	}
	if hostNetwork := pod.get("hostNetwork"); !hostNetwork.isTrue() {
		hostNetwork.refuse("must be true in a pod of host processes", hostProcess)
	}
}
