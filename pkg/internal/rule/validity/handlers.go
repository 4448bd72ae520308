package validity

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// handlers is the concern of probes and lifecycle hooks.
func handlers() concern {
	headerName := nameFormat(validation.IsHTTPHeaderName, `letters, digits and "-"`)
	return concern{
		reflect.TypeFor[corev1.Probe](): {
			formats: formats{
				"initialDelaySeconds": notNegative, "timeoutSeconds": notNegative, "periodSeconds": notNegative,
				"successThreshold": notNegative, "failureThreshold": notNegative, "terminationGracePeriodSeconds": positive,
			},
			checks: []check{needsOneOf("exec", "httpGet", "tcpSocket", "grpc")},
		},
		reflect.TypeFor[corev1.LifecycleHandler](): {checks: []check{needsAField}},
		reflect.TypeFor[corev1.ExecAction]():       {required: fields{"command"}},
		reflect.TypeFor[corev1.HTTPGetAction]():    {required: fields{"port"}, formats: formats{"port": portNumberOrName}},
		reflect.TypeFor[corev1.HTTPHeader]():       {required: fields{"name"}, formats: formats{"name": headerName}},
		reflect.TypeFor[corev1.TCPSocketAction]():  {required: fields{"port"}, formats: formats{"port": portNumberOrName}},
		reflect.TypeFor[corev1.GRPCAction]():       {required: fields{"port"}, formats: formats{"port": portNumber}},
		reflect.TypeFor[corev1.SleepAction]():      {formats: formats{"seconds": notNegative}},
		reflect.TypeFor[corev1.Container](): {checks: []check{
			{probesSuitTheirPurpose, fields{"livenessProbe", "readinessProbe", "startupProbe"}},
		}},
		podSpecModel: {checks: []check{{sleepsFitTheGracePeriod, fields{"lifecycle", "terminationGracePeriodSeconds"}}}},
	}
}

func probesSuitTheirPurpose(container *value) {
	for _, key := range []string{"livenessProbe", "startupProbe"} {
		if threshold := container.get(key, "successThreshold"); threshold.integer() > 1 {
			threshold.refuse("must be 1")
		}
	}
	container.get("readinessProbe", "terminationGracePeriodSeconds").forbid("cannot be set in a readiness probe")
}

func sleepsFitTheGracePeriod(pod *value) {
	grace := pod.get("terminationGracePeriodSeconds")
	for _, container := range containersOf(pod) {
		for _, hook := range []string{"postStart", "preStop"} {
			if container.node.Get("lifecycle", hook, "sleep").IsNull() {
				continue
			}
			seconds := container.get("lifecycle", hook, "sleep", "seconds")
			if seconds.integer() > grace.integer() {
				seconds.refuse("cannot be more than terminationGracePeriodSeconds", grace)
			}
			if seconds.integer() == 0 && pod.report.minor < 33 {
				seconds.refuse("must be at least 1", seconds.parent)
			}
		}
	}
}
