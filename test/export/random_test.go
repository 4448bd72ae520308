package export_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

var (
	firstSeed = flag.Int("first-seed", 0, "the seed of TestRandom's first set of rules")
	seeds     = flag.Int("seeds", 14, "how many sets of rules TestRandom tries")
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
	return strayCommas.ReplaceAllString(pattern, "$1")
}

// Rules and objects draw on the same few names, so that they meet.
const (
	anyEnv       = `«{name: A, value: «one|two|""»}|{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}», «{name: B, value: «one|two»}»`
	anyContainer = `image: «app:1|app:2|other», «env: [` + anyEnv + `, «{name: A, value: again}||»]», «args: [«a|b»]»,
		«resources: {limits: {memory: «1Gi|"1073741824"|2Gi»}}», «securityContext: {«runAsUser: «0|7»», «capabilities: {add: [«NET_RAW», CHOWN]}»}»,
		«ports: [{containerPort: 80, «protocol: UDP», «name: http»}]», «lifecycle: {postStart: {«sleep: {seconds: 1}|exec: {command: [a]}»}}», «tty: true»,
		«readinessProbe: {«httpGet: {port: 80, «httpHeaders: [{name: a, value: one}]»}|exec: {command: [a]}», «periodSeconds: 5»}||», «envFrom: [{secretRef: {name: a}, «prefix: A»}]||»`
	anyPod = `containers: [{name: app, ` + anyContainer + `}, «{name: side, ` + anyContainer + `}»],
		«initContainers: [{name: init, «restartPolicy: Always», ` + anyContainer + `}]»,
		«volumes: [«{name: data, «emptyDir: {}|hostPath: {path: /a}|configMap: {name: a}»}», {name: tmp, emptyDir: {«medium: Memory»}}]»,
		«tolerations: [«{key: a, operator: Exists}», {key: b, effect: NoExecute, tolerationSeconds: «5|9223372036854775807»}]»,
		«dnsConfig: {«options: [{name: ndots, value: "«1|5»"}]», «nameservers: [192.0.2.1, «192.0.2.2»]»}»,
		«nodeSelector: {«pool: a», «kubernetes.io/os: «linux|linux|windows»»}», «schedulingGates: [{name: a}, «{name: b}»]||»,
		«securityContext: {«seccompProfile: {type: Localhost, localhostProfile: a}», «supplementalGroups: [1, 2]»}»,
		«hostAliases: [{ip: 192.0.2.1, hostnames: [a, «b»]}]||», «activeDeadlineSeconds: «10|30»||»,
		«topologySpreadConstraints: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule, maxSkew: «1|2»}]||»,
		«affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: «Exists|DoesNotExist»}]}]}}}»`
	anyMetadata = `«annotations: {«a.io/b: one», note: «one|two»}»`

	anyAction    = `«default|set»`
	anyPosition  = `«position: First||», `
	anyPodWhen   = `«when: "has(self.spec.volumes)"|when: "pod.spec.containers.size() == 1"|||», `
	anyFilter    = `«containers: {«names: [«app|"s*"»]||», «excludeNames: [side]||», «images: ["app:*"]||», «types: [«App, Init, Sidecar|Init|App, Sidecar»]»}», `
	anySelfWhen  = `«when: "!has(self.args)"|when: "self.?env.orValue([]).exists(e, e.name == 'B')"|||», `
	onPod        = `target: Pod, ` + anyPodWhen
	onContainers = `target: Containers, ` + anyFilter + anySelfWhen
)

var anySteps = []string{
	anyAction + `: {metadata: {labels: {tier: «one|two»}}}`,
	onPod + anyAction + `: {metadata: {«annotations: {a.io/b: «one|two|{$cel: "pod.spec.containers.size()"}»}|labels: {tier: one}|annotations: {$cel: "{'note': pod.spec.containers[0].name}"}»}}`,
	onPod + anyPosition + anyAction + `: {spec: {dnsConfig: {«options: [{name: ndots, value: "2"}, «{name: rotate}»]|nameservers: [192.0.2.2, «192.0.2.3»]»}}}`,
	onPod + anyPosition + anyAction + `: {spec: {tolerations: [«{key: a, operator: Exists}», {key: b, effect: NoExecute, tolerationSeconds: 9}]}}`,
	onPod + anyPosition + anyAction + `: {spec: {volumes: [{name: «data|new», «emptyDir: {«sizeLimit: 1Gi»}|secret: {secretName: a}»}]}}`,
	onPod + anyPosition + anyAction + `: {spec: {«containers|initContainers»: [{name: «side|added», image: "side:1", «tty: false», «env: [{name: B, value: one}]»}]}}`,
	onPod + anyAction + `: {spec: {securityContext: {«seccompProfile: {type: RuntimeDefault}|supplementalGroups: [2, 3]|runAsNonRoot: false»}}}`,
	onPod + anyAction + `: {spec: {«nodeSelector: {pool: «a|b»}|schedulingGates: [{name: b}]|hostname: «a|""»»}}`,
	onPod + `remove: [«spec.dnsConfig|spec.affinity|spec.nodeSelector.pool|"spec.tolerations[key=a]"|"spec.volumes[name=data]"|spec.initContainers|metadata.annotations|"spec.schedulingGates[name=a]"»]`,
	`target: Pod, each: spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms, ` + anyAction + `: {matchExpressions: [{key: b, operator: In, values: [x]}]}`,
	`target: Pod, each: spec.volumes, when: "has(self.emptyDir)", «remove: [.]|` + anyAction + `: {emptyDir: {sizeLimit: 1Gi}}»`,
	onContainers + anyPosition + anyAction + `: {env: [` + anyEnv + `, «{name: C, value: {$cel: self.name}}|{name: {$cel: "'N_' + self.name"}, value: one}»]}`,
	onContainers + anyAction + `: {«args: [a]|tty: false|image: "app:2"|imagePullPolicy: Always|args: {$cel: "[self.name]"}»}`,
	onContainers + anyAction + `: {resources: {«limits: {memory: 1Gi}|requests: {memory: {$cel: "self.?resources.?limits.?memory"}}»}}`,
	onContainers + anyAction + `: {«ports: [{containerPort: 80, name: web}]|lifecycle: {postStart: {exec: {command: [b]}}}|securityContext: {capabilities: {add: [NET_RAW, KILL]}}»}`,
	onContainers + `remove: [«"env[name=A]"|env|"ports[protocol=TCP].name"|securityContext|"securityContext.capabilities.add[=NET_RAW]"|resources.limits», «tty»]`,
	`target: Containers, ` + anyFilter + `each: «env|"env[name=A]"», «remove: [.]|set: {value: three}|default: {value: four}»`,
	onPod + anyPosition + anyAction + `: {spec: {«hostAliases: [{ip: "192.0.2.«1|2»", hostnames: [b, c]}]|activeDeadlineSeconds: 20|` +
		`topologySpreadConstraints: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule, maxSkew: 2, labelSelector: {matchLabels: {app: web}}}]»}}`,
	onPod + anyAction + `: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}}}`,
	`target: Pod, each: «spec.dnsConfig.nameservers, when: "self == '192.0.2.1'", set: 192.0.2.9|spec.tolerations, default: {«value: ""|effect: NoExecute»}»`,
	onContainers + anyPosition + anyAction + `: {«readinessProbe: {«httpGet: {port: 80, httpHeaders: [{name: «a|b», value: two}]}|tcpSocket: {port: 80}», «timeoutSeconds: «0|1|2»»}|envFrom: [{secretRef: {name: a}}]»}`,
	onContainers + anyPosition + anyAction + `: {«env: {$cel: "['B', 'D'].map(n, {'name': n, 'value': self.name})"}|resources: {requests: {$cel: "self.?resources.?limits"}}|` +
		`lifecycle: {preStop: {$cel: "self.?lifecycle.?postStart"}}»}`,
	onContainers + `remove: [«readinessProbe|readinessProbe.periodSeconds|imagePullPolicy|"envFrom[prefix=A]"|lifecycle.postStart»]`,
	`target: Containers, containers: {names: [side, init], types: [App, Init, Sidecar]}, remove: [.]`,
}

const anyMatch = `«os: linux|operations: [«CREATE|UPDATE»]|objectSelector: {matchExpressions: [{key: tier, operator: «Exists|DoesNotExist»}]}|names: ["w*"]|when: "!has(pod.spec.dnsConfig)"|||||»`

func (d dice) rules(kind podKind) []string {
	specs := make([]string, 1+d.IntN(3))
	for i := range specs {
		steps := make([]string, 1+d.IntN(2))
		for j := range steps {
			steps[j] = "{" + d.pick(anySteps...) + "}"
		}
		specs[i] = d.expand(fmt.Sprintf("match: {kinds: [%s], %s}, steps: [%s]", kind.name(), anyMatch, strings.Join(steps, ", ")))
	}
	return specs
}

func TestRandom(t *testing.T) {
	namespace := cluster.Namespace(t, nil)
	var scenarios []scenario
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		d := dice{rand.New(rand.NewPCG(uint64(seed), 0))}
		kind := []podKind{pod, deployment, widget, pod, statefulSet, job, cronJob}[seed%7]
		specs := d.rules(kind)
		scenarios = append(scenarios, scenario{fmt.Sprint(seed), mutations(specs...), func(t *testing.T, p *pair) {
			// What an earlier set of rules stored has some of the edits and not others.
			earlier := uniqueName(webhookLane)
			p.load(t, earlier, mutations(specs[0]))
			for range 3 {
				manifest := kind.object(t, namespace, d.expand(anyMetadata), d.expand(anyPod))
				p.compareLife(t, append(p.creators(), earlier), manifest, replaced(t, manifest, `"app:1"`, `"app:3"`))
			}
		}})
	}
	if total := run(t, scenarios); total.changed < total.failed+total.invalid+total.stoodBack {
		t.Errorf("too few comparisons were of changed objects: %+v", total)
	}
}
