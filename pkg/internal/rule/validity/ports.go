package validity

import (
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func ports() concern {
	return concern{
		reflect.TypeFor[corev1.ContainerPort](): {
			required: fields{"containerPort"},
			formats:  formats{"name": portName, "containerPort": portNumber, "hostPort": portNumber},
		},
		reflect.TypeFor[corev1.Container](): {checks: []check{distinct("ports", "name")}},
		podSpecModel: {checks: []check{
			{hostPortsAreDistinct, fields{"hostNetwork", "ports"}},
			{hostNetworkKeepsPortNumbers, fields{"hostNetwork", "ports"}},
		}},
	}
}

func hostPortsAreDistinct(pod *value) {
	var together []*value
	for _, container := range pod.get(kubeschema.AppContainers).items() {
		together = append(together, container.get("ports").items()...)
	}
	refuseSharedHostPorts(pod, together)
	// Init containers run one at a time.
	for _, container := range pod.get(kubeschema.InitContainers).items() {
		refuseSharedHostPorts(pod, container.get("ports").items())
	}
}

func refuseSharedHostPorts(pod *value, ports []*value) {
	hostNetwork := pod.get("hostNetwork")
	onHost := func(port *value) string {
		number := port.get("hostPort")
		if !number.present() && hostNetwork.isTrue() {
			number = port.get("containerPort")
		}
		if !number.present() {
			return ""
		}
		return strings.Join([]string{port.get("hostIP").text(), port.get("protocol").text(), number.text()}, "/")
	}
	for _, pair := range repeats(ports, onHost) {
		const reason = "another container port uses the same port of the host"
		if pair.first.get("hostPort").present() && pair.second.get("hostPort").present() {
			pair.second.refuse(reason, pair.first, hostNetwork)
		} else {
			// Only a Pod gets its host ports filled in, so a template is accepted.
			pair.second.cannotWork(reason, pair.first, hostNetwork)
		}
	}
}

func hostNetworkKeepsPortNumbers(pod *value) {
	hostNetwork := pod.get("hostNetwork")
	if !hostNetwork.isTrue() {
		return
	}
	for _, container := range pod.get(kubeschema.AppContainers).items() {
		for _, port := range container.get("ports").items() {
			hostPort := port.get("hostPort")
			containerPort := port.get("containerPort")
			if !hostPort.is(containerPort.text()) {
				hostPort.forbid("must equal containerPort with hostNetwork", containerPort, hostNetwork)
			}
		}
	}
}
