package export_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	firstSeed = flag.Int("first-seed", 0, "the seed of TestRandom's first set of rules")
	seeds     = flag.Int("seeds", 40, "how many sets of rules TestRandom tries")
)

// dice expands patterns. «a|b» is a or b, and «a» is a or nothing.
type dice struct{ *rand.Rand }

var (
	innermostChoice = regexp.MustCompile(`«[^«»]*»`)
	strayCommas     = regexp.MustCompile(`([\[{,])(\s*,)+`)
)

func (d dice) pick(options ...string) string { return options[d.IntN(len(options))] }

func (d dice) expand(pattern string) string {
	for strings.Contains(pattern, "«") {
		pattern = innermostChoice.ReplaceAllStringFunc(pattern, func(choice string) string {
			options := strings.Split(strings.Trim(choice, "«»"), "|")
			if len(options) == 1 {
				options = append(options, "")
			}
			return d.pick(options...)
		})
	}
	return strings.TrimLeft(strayCommas.ReplaceAllString(pattern, "$1"), ", \t\n")
}

// Rules and objects draw on the same few names, so that they meet.
const (
	anyEnv      = `«{name: A, value: «one|two|""»}|{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}», «{name: B, value: «one|two»}»`
	anyUser     = `«runAsUser: «0|7»||», «runAsNonRoot: «true|false»||»`
	anyHandlers = `«lifecycle: {postStart: {«sleep: {seconds: 9}|exec: {command: [a]}»}}»,
		«readinessProbe: {«httpGet: {port: 80, «httpHeaders: [{name: a, value: one}]»}|exec: {command: [a]}», «periodSeconds: 5»}»`
	anyContainer = `image: «app:1|app:2|"registry.example:5000/a/b"|m.example/app|"Not an image"», «env: [` + anyEnv + `, «{name: A, value: again}||»]», «args: [«a|b»]»,
		«resources: {«limits: {memory: «1Gi|2Gi»}», «requests: {memory: «64Mi|1Gi»}»}», «tty: true», «envFrom: [{secretRef: {name: a}, «prefix: A»}]||»,
		«securityContext: {` + anyUser + `, «privileged: true|||», «capabilities: {add: [«NET_RAW|CAP_SYS_ADMIN|», CHOWN]}»}»,
		«volumeMounts: [{name: tmp, mountPath: «/a|/a/|/b»}]»`
	anyPod = `containers: [{name: app, ` + anyContainer + `, ` + anyHandlers + `}, «{name: side, ` + anyContainer + `}»],
		«initContainers: [{name: «init|added», «restartPolicy: Always», ` + anyContainer + `}]»,
		volumes: [«{name: data, «emptyDir: {}|hostPath: {path: /a}|configMap: {name: a}»}», {name: tmp, emptyDir: {«medium: Memory»}}],
		«tolerations: [«{key: a, operator: Exists}», {key: b, effect: NoExecute, tolerationSeconds: «5|9223372036854775807»}]»,
		«dnsConfig: {«options: [{name: ndots, value: "«1|5»"}]», «nameservers: [192.0.2.1, «192.0.2.2, 192.0.2.4»]»}»,
		«nodeSelector: {«pool: a», «kubernetes.io/os: «linux|linux|windows»»}», «resources: {«requests|limits»: {memory: 16Gi}}|||»,
		«securityContext: {` + anyUser + `, «seccompProfile: {type: Localhost, localhostProfile: a}||», «supplementalGroups: [1, 2]»}»,
		«hostAliases: [{ip: 192.0.2.1, hostnames: [a, «b»]}]||»,
		«topologySpreadConstraints: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule, maxSkew: «1|2»}]||»,
		«affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: «Exists|DoesNotExist»}]}]}}}»`
	windowsPod  = `os: {name: windows}, containers: [{name: app, image: app}]`
	anyMetadata = `«annotations: {«a.io/b: one», note: «one|two», «container.seccomp.security.alpha.kubernetes.io/app: «unconfined|runtime/default»||»}»,
		«ownerReferences: [{apiVersion: v1, kind: Owner, name: a, uid: "1", controller: true}]||»`

	anyAction    = `«default|set»`
	anyPosition  = `«position: First||», `
	anyPodWhen   = `«when: "has(self.spec.tolerations)"|when: "pod.spec.containers.size() == 1"|when: "self.spec.nodeSelector.pool == 'a'"|||||», `
	anyFilter    = `«containers: {«names: [«app|"s*"»]||», «excludeNames: [side]||», «images: ["app:*"]||», «types: [«App, Init, Sidecar|Init|App, Sidecar»]»}», `
	anySelfWhen  = `«when: "!has(self.args)"|when: "self.?env.orValue([]).exists(e, e.name == 'B')"|||», `
	onPod        = `target: Pod, ` + anyPodWhen
	onContainers = `target: Containers, ` + anyFilter + anySelfWhen
)

var anySteps = []string{
	anyAction + `: {metadata: {labels: {«tier|app»: «one|two|{$cel: "object.metadata.?annotations.?note"}»}}}`,
	`remove: [«metadata.labels.app|metadata.annotations.note|'metadata.annotations["a.io/b"]'»]`,
	onPod + anyAction + `: {metadata: {«annotations: {a.io/b: «one|two|{$cel: "pod.spec.containers.size()"}»}|labels: {tier: one}»}}`,
	onPod + anyPosition + anyAction + `: {spec: {dnsConfig: {«options: [{name: ndots, value: "2"}, «{name: rotate}»]|nameservers: [192.0.2.2, «192.0.2.3»]|searches: [a, b]»}}}`,
	onPod + anyPosition + anyAction + `: {spec: {tolerations: [«{key: a, operator: Exists}», {key: b, effect: NoExecute, «tolerationSeconds: 9»}]}}`,
	onPod + anyPosition + anyAction + `: {spec: {volumes: [{name: «data|new», «emptyDir: {«sizeLimit: 1Gi»}|secret: {secretName: a}»}]}}`,
	onPod + anyPosition + anyAction + `: {spec: {«containers|initContainers»: [{name: «side|added», image: "side:1", «tty: false», «env: [{name: B, value: one}]»,
		«volumeMounts: [{name: data, mountPath: /data}]||», «securityContext: {` + anyUser + `}||», «resources: {limits: {memory: 1Gi}}||»}]}}`,
	onPod + anyAction + `: {spec: {securityContext: {«seccompProfile: {type: RuntimeDefault}|supplementalGroups: [2, 3]|runAsNonRoot: «true|false»|runAsUser: «0|5»»}}}`,
	onPod + anyAction + `: {spec: {«nodeSelector: {pool: «a|b»}|terminationGracePeriodSeconds: 5|dnsPolicy: Default|enableServiceLinks: false»}}`,
	onPod + `remove: [«spec.dnsConfig.options|spec.affinity|spec.nodeSelector.pool|"spec.tolerations[key=a]", «"spec.tolerations[key=b]"»|"spec.volumes[name=«data|tmp»]"»]`,
	`target: Pod, each: spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms, ` + anyAction + `: {matchExpressions: [{key: b, operator: In, values: [x]}]}`,
	`target: Pod, each: spec.volumes, when: "has(self.emptyDir)", «remove: [.]|` + anyAction + `: {emptyDir: {sizeLimit: 1Gi}}»`,
	onPod + anyPosition + anyAction + `: {spec: {«hostAliases: [{ip: "192.0.2.«1|2»", hostnames: [b, c]}]|` +
		`topologySpreadConstraints: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule, maxSkew: 2, labelSelector: {matchLabels: {app: web}}}]»}}`,
	onPod + anyAction + `: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}}}`,
	onContainers + anyPosition + anyAction + `: {env: [` + anyEnv + `, «{name: C, value: {$cel: self.name}}»]}`,
	onContainers + anyAction + `: {«args: [a]|tty: «true|false»|image: "app:2"|imagePullPolicy: Always|args: {$cel: "[self.name]"}»}`,
	onContainers + `set: {image: {$cel: "images.«mirror|withRegistry»(self.image, 'm.example')"}}`,
	onContainers + anyAction + `: {resources: {«limits: {memory: «512Mi|1536Mi»}», «requests: {memory: «128Mi|1536Mi»}»}}`,
	onContainers + anyAction + `: {lifecycle: {postStart: {«exec: {command: [b]}|sleep: {seconds: «5|50»}»}}}`,
	onContainers + anyPosition + anyAction + `: {securityContext: {«capabilities: {add: [NET_RAW, KILL]}|allowPrivilegeEscalation: false|seccompProfile: {type: RuntimeDefault}|` +
		`runAsNonRoot: «true|false»|runAsUser: «0|5»»}}`,
	onContainers + anyPosition + `default: {volumeMounts: [{name: «tmp|data|new», mountPath: «/a|/c»}]}`,
	onContainers + anyPosition + anyAction + `: {«readinessProbe: {«httpGet: {port: 80, httpHeaders: [{name: «a|b», value: two}]}|tcpSocket: {port: 80}|», «timeoutSeconds: «1|2»»}|envFrom: [{secretRef: {name: a}}]»}`,
	onContainers + `remove: [«"env[name=A]", «"env[name=B]"»|"securityContext.capabilities.add[=NET_RAW]"|resources.limits.memory|"volumeMounts[name=tmp]"», «tty»]`,
	onContainers + `remove: [«readinessProbe|readinessProbe.periodSeconds|"envFrom[prefix=A]"|lifecycle.postStart»]`,
	`target: Containers, ` + anyFilter + `each: «env|"env[name=A]"», «remove: [.]|set: {value: three}|default: {value: four}»`,
}

const anyMatch = `«os: linux|operations: [«CREATE|UPDATE»]|objectSelector: {matchExpressions: [{key: tier, operator: «Exists|DoesNotExist»}]}|names: ["w*"]|when: "!has(pod.spec.dnsConfig)"|||||»`

// rules draws rules one at a time, and keeps each with which the whole set still exports.
func (d dice) rules(t *testing.T) string {
	// Drawing on only a few sorts of step makes them meet.
	sorts := []string{d.pick(anySteps...), d.pick(anySteps...), d.pick(anySteps...)}
	specs := []string{onPods + "steps: [{default: {metadata: {labels: {seen: 'true'}}}}]"}
	for range 5 {
		steps := make([]string, 1+d.IntN(2))
		for i := range steps {
			steps[i] = "{" + d.pick(sorts...) + "}"
		}
		spec := d.expand(fmt.Sprintf("«onError: Deny||||», match: {kinds: [Pod, «Deployment»], %s}, steps: [%s]", anyMatch, strings.Join(steps, ", ")))
		more := append(slices.Clip(specs), strings.Join(strings.Fields(spec), " "))
		if _, err := export(t, "draft", mutations(more...)); err == nil {
			specs = more
		}
	}
	return mutations(specs...)
}

func TestRandom(t *testing.T) {
	namespace := newNamespace(t, nil)
	var scenarios []scenario
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		d := dice{rand.New(rand.NewPCG(uint64(seed), 0))}
		scenarios = append(scenarios, scenario{fmt.Sprint(seed), d.rules(t), func(t *testing.T, p *pair) {
			p.compareLife(t, p.creators(), pod.object(t, namespace, d.expand(anyMetadata), d.expand(anyPod)))
			p.compare(t, "create for Windows", pod.object(t, namespace, "", windowsPod))
			for range 10 {
				p.compare(t, "create", pod.object(t, namespace, d.expand(anyMetadata), d.expand(anyPod)))
			}
		}})
	}
	if total := run(t, scenarios); total.changed < total.failed+total.invalid || total.failed == 0 || total.stoodBack == 0 {
		t.Errorf("the comparisons were too alike: %+v", total)
	}
}
