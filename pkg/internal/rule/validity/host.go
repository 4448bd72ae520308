package validity

import (
	"reflect"
	"regexp"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// hostNamespaces is the concern of what a pod shares with its node.
func hostNamespaces() concern {
	return concern{
		reflect.TypeFor[corev1.Sysctl]():             {required: fields{"name"}, formats: formats{"name": sysctlName}},
		reflect.TypeFor[corev1.PodSecurityContext](): {checks: []check{distinct("sysctls", "name")}},
		podSpecModel: {checks: []check{
			{oneProcessNamespace, fields{"hostPID", "shareProcessNamespace"}},
			{ownUsersShareNothing, fields{"hostUsers", "hostNetwork", "hostPID", "hostIPC", "volumeDevices"}},
			{unmaskedProcNeedsOwnUsers, fields{"hostUsers", "securityContext"}},
			{sysctlsSpareTheHost, fields{"hostNetwork", "hostIPC", "securityContext"}},
		}},
	}
}

func oneProcessNamespace(pod *value) {
	shared := pod.get("shareProcessNamespace")
	hostPID := pod.get("hostPID")
	if shared.isTrue() && hostPID.isTrue() {
		shared.refuse("cannot be true beside hostPID", hostPID)
	}
}

func ownUsersShareNothing(pod *value) {
	const reason = "cannot be set while hostUsers is false"
	hostUsers := pod.get("hostUsers")
	if !hostUsers.isFalse() {
		return
	}
	for _, key := range []string{"hostNetwork", "hostPID", "hostIPC"} {
		pod.get(key).forbid(reason, hostUsers)
	}
	for _, devices := range each(containersOf(pod), "volumeDevices") {
		devices.forbid(reason, hostUsers)
	}
}

func unmaskedProcNeedsOwnUsers(pod *value) {
	hostUsers := pod.get("hostUsers")
	for _, container := range containersOf(pod) {
		if !hostUsers.isFalse() && container.node.Get("securityContext", "procMount").Text() == string(corev1.UnmaskedProcMount) {
			container.get("securityContext", "procMount").refuse("can be Unmasked only while hostUsers is false", hostUsers)
		}
	}
}

var (
	sysctlPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[a-z0-9]([-_a-z0-9]*[a-z0-9])?([./][a-z0-9]([-_a-z0-9]*[a-z0-9])?)*$`)
	})
	ipcSysctl = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(kernel\.(sem|shm|shmall|shmmax|shmmni|shm_rmid_forced|msg|msgmax|msgmnb|msgmni)$|fs\.mqueue\.)`)
	})
)

func sysctlName(scalar *jsontree.Node) string {
	if len(scalar.Text()) > 253 || !sysctlPattern().MatchString(scalar.Text()) {
		return kubeschema.Describe(scalar) + " is not the name of a sysctl, such as net.ipv4.tcp_syncookies"
	}
	return ""
}

func sysctlsSpareTheHost(pod *value) {
	hostNetwork := pod.get("hostNetwork")
	hostIPC := pod.get("hostIPC")
	for _, name := range each(pod.get("securityContext", "sysctls").items(), "name") {
		dotted := strings.ReplaceAll(name.text(), "/", ".")
		if hostNetwork.isTrue() && strings.HasPrefix(dotted, "net.") {
			name.refuse("cannot be set beside hostNetwork", hostNetwork)
		}
		if hostIPC.isTrue() && ipcSysctl().MatchString(dotted) {
			name.refuse("cannot be set beside hostIPC", hostIPC)
		}
	}
}
