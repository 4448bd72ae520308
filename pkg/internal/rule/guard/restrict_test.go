package guard_test

import (
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/guard"
)

func TestFrozenKeepsOnlyWhatIsStored(t *testing.T) {
	runCases(t, guard.Write.Frozen, []guardCase{{
		name:    "nothing is frozen on CREATE",
		kind:    "Pod",
		object:  spec(`hostname: a`),
		mutated: spec(`hostname: b`),
		kept:    spec(`hostname: b`),
	}, {
		name:      "a new value is held, and an edit outside the frozen field stays",
		kind:      "Pod",
		oldObject: `{spec: {hostname: a}}`,
		object:    `{spec: {hostname: a}}`,
		mutated:   `{spec: {hostname: b}, metadata: {labels: {team: shop}}}`,
		kept:      `{spec: {hostname: a}, metadata: {labels: {team: shop}}}`,
	}, {
		name:      "each leaf is judged alone",
		kind:      "Pod",
		oldObject: spec(`nodeSelector: {same: old, changed: old}`),
		object:    spec(``),
		mutated:   spec(`nodeSelector: {same: old, changed: new, added: new}`),
		kept:      spec(`nodeSelector: {same: old}`),
	}, {
		name:      "a held edit leaves no parent behind",
		kind:      "Pod",
		oldObject: spec(`hostname: a`),
		object:    spec(`hostname: a`),
		mutated:   spec(`hostname: a, securityContext: {seLinuxOptions: {level: s0}}`),
		kept:      spec(`hostname: a`),
	}, {
		name:      "a removal is held if the value is stored, and kept if it is not",
		kind:      "Pod",
		oldObject: spec(`hostname: a`),
		object:    spec(`hostname: a, subdomain: b`),
		mutated:   spec(``),
		kept:      spec(`hostname: a`),
	}, {
		name:      "of a map that is removed whole, the stored entries stay",
		kind:      "Pod",
		oldObject: spec(`nodeSelector: {stored: a}`),
		object:    spec(`nodeSelector: {stored: a, other: b}`),
		mutated:   spec(``),
		kept:      spec(`nodeSelector: {stored: a}`),
	}, {
		name:      "a rule may overwrite what was sent with what is stored",
		kind:      "Pod",
		oldObject: spec(`hostname: old`),
		object:    spec(`hostname: sent`),
		mutated:   spec(`hostname: old, subdomain: new`),
		kept:      spec(`hostname: old`),
	}, {
		name:      "the client's own change stays, for the API server to refuse",
		kind:      "Pod",
		oldObject: spec(`hostname: old`),
		object:    spec(`hostname: sent`),
		mutated:   spec(`hostname: new`),
		kept:      spec(`hostname: sent`),
	}, {
		name:      "the name of any kind is frozen",
		kind:      "example.com/Widget",
		oldObject: `{metadata: {name: a}, spec: {size: 1}}`,
		object:    `{metadata: {name: a}, spec: {size: 1}}`,
		mutated:   `{metadata: {name: b}, spec: {size: 2}}`,
		kept:      `{metadata: {name: a}, spec: {size: 2}}`,
	}, {
		name:      "beside a frozen field, others can be added, changed and removed",
		kind:      "Deployment",
		oldObject: spec(`selector: {matchLabels: {app: web}}, replicas: 1, paused: true`),
		object:    spec(`selector: {matchLabels: {app: web}}, replicas: 1, paused: true`),
		mutated:   spec(`selector: {matchLabels: {app: web, team: shop}}, replicas: 2, minReadySeconds: 5`),
		kept:      spec(`selector: {matchLabels: {app: web}}, replicas: 2, minReadySeconds: 5`),
	}, {
		name:      "annotations can be frozen by their prefix",
		kind:      "Pod",
		oldObject: `metadata: {name: web}`,
		object:    `metadata: {name: web}`,
		mutated:   `metadata: {name: web, annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined, a: b}}`,
		kept:      `metadata: {name: web, annotations: {a: b}}`,
	}, {
		name:      "a map that may hold a frozen key can be removed if it has none",
		kind:      "Pod",
		oldObject: `metadata: {name: web, annotations: {a: b}}`,
		object:    `metadata: {name: web, annotations: {a: b}}`,
		mutated:   `metadata: {name: web}`,
		kept:      `metadata: {name: web}`,
	}, {
		name:      "a kind can be frozen but for a few fields",
		kind:      "events.k8s.io/Event",
		oldObject: `{note: old, series: {count: 1}}`,
		object:    `{note: old, series: {count: 1}}`,
		mutated:   `{note: new, series: {count: 2}}`,
		kept:      `{note: old, series: {count: 2}}`,
	}, {
		name:      "a value of another shape is held",
		kind:      "serving.knative.dev/Revision",
		oldObject: spec(`extra: {a: b}`),
		object:    spec(`extra: {a: b}`),
		mutated:   spec(`extra: [a]`),
		kept:      spec(`extra: {a: b}`),
	}})
}

func TestFrozenComparesAsTheAPIServerStores(t *testing.T) {
	runCases(t, guard.Write.Frozen, []guardCase{{
		name:      "a quantity is compared by value",
		kind:      "Pod",
		oldObject: spec(`overhead: {cpu: 500m}`),
		object:    spec(``),
		mutated:   spec(`overhead: {cpu: "0.5"}`),
		kept:      spec(`overhead: {cpu: "0.5"}`),
	}, {
		name:      "a zero value is stored as absent, so writing it restores what is stored",
		kind:      "Pod",
		oldObject: spec(`hostname: a`),
		object:    spec(`hostname: a, hostNetwork: true`),
		mutated:   spec(`hostname: a, hostNetwork: false`),
		kept:      spec(`hostname: a, hostNetwork: false`),
	}, {
		name:      "a zero value is held where another value is stored",
		kind:      "Pod",
		oldObject: spec(`hostNetwork: true`),
		object:    spec(`hostNetwork: true`),
		mutated:   spec(`hostNetwork: false`),
		kept:      spec(`hostNetwork: true`),
	}, {
		name:      "an empty map that a newer rule fills is put back empty",
		kind:      "Pod",
		oldObject: spec(`hostname: a, affinity: {}`),
		object:    spec(`hostname: a`),
		mutated:   spec(`hostname: a, affinity: {nodeAffinity: {}}`),
		kept:      spec(`hostname: a, affinity: {}`),
	}, {
		name:      "an emptyDir need not be put back, since the API server gives one to a volume with no source",
		kind:      "Pod",
		oldObject: spec(`volumes: [{name: tmp, emptyDir: {}}]`),
		object:    spec(``),
		mutated:   spec(`volumes: [{name: tmp, emptyDir: {medium: Memory}}]`),
		kept:      spec(`volumes: [{name: tmp}]`),
	}, {
		name:      "a parent that a removal empties goes too, if none is stored",
		kind:      "Pod",
		oldObject: spec(`hostname: a`),
		object:    spec(`hostname: a, dnsConfig: {searches: [a.example]}`),
		mutated:   spec(`hostname: a, dnsConfig: {}`),
		kept:      spec(`hostname: a`),
	}, {
		name:      "a parent that a removal empties stays, if it is stored empty",
		kind:      "Pod",
		oldObject: spec(`dnsConfig: {}`),
		object:    spec(`dnsConfig: {searches: [a.example]}`),
		mutated:   spec(`dnsConfig: {}, hostname: new`),
		kept:      spec(`dnsConfig: {}`),
	}, {
		name:      "a new empty map is held",
		kind:      "Pod",
		oldObject: spec(`hostname: a`),
		object:    spec(`hostname: a`),
		mutated:   spec(`hostname: a, affinity: {}`),
		kept:      spec(`hostname: a`),
	}})
}

func TestFrozenWhileAConditionHolds(t *testing.T) {
	const byAnnotation = "metadata: {annotations: {volume.beta.kubernetes.io/storage-class: slow}}\n"
	runCases(t, guard.Write.Frozen, []guardCase{{
		name:      "an immutable ConfigMap keeps its data and the flag",
		kind:      "ConfigMap",
		oldObject: `{immutable: true, data: {a: old}}`,
		object:    `{immutable: true, data: {a: old}}`,
		mutated:   `{immutable: false, data: {a: new}}`,
		kept:      `{immutable: true, data: {a: old}}`,
	}, {
		name:      "the condition is of the stored object, so the update that sets the flag can still change data",
		kind:      "ConfigMap",
		oldObject: `{data: {a: old}}`,
		object:    `{immutable: true, data: {a: old}}`,
		mutated:   `{immutable: true, data: {a: new}}`,
		kept:      `{immutable: true, data: {a: new}}`,
	}, {
		name:      "a Service keeps its cluster IP",
		kind:      "Service",
		oldObject: spec(`type: ClusterIP, clusterIP: 10.0.0.1`),
		object:    spec(`type: ClusterIP, clusterIP: 10.0.0.1`),
		mutated:   spec(`type: ClusterIP, clusterIP: None`),
		kept:      spec(`type: ClusterIP, clusterIP: 10.0.0.1`),
	}, {
		name:      "a Service that was an ExternalName can get one",
		kind:      "Service",
		oldObject: spec(`type: ExternalName`),
		object:    spec(`type: ClusterIP`),
		mutated:   spec(`type: ClusterIP, clusterIP: None`),
		kept:      spec(`type: ClusterIP, clusterIP: None`),
	}, {
		name:      "a claim that has its class by annotation gets no storageClassName",
		kind:      "PersistentVolumeClaim",
		oldObject: byAnnotation + spec(`volumeMode: Block`),
		object:    byAnnotation + spec(`volumeMode: Block`),
		mutated:   byAnnotation + spec(`volumeMode: Block, storageClassName: fast`),
		kept:      byAnnotation + spec(`volumeMode: Block`),
	}, {
		name:      "a claim with no class gets one",
		kind:      "PersistentVolumeClaim",
		oldObject: spec(`volumeMode: Block`),
		object:    spec(`volumeMode: Block`),
		mutated:   spec(`volumeMode: Block, storageClassName: fast`),
		kept:      spec(`volumeMode: Block, storageClassName: fast`),
	}, {
		name:      "a claim with a class keeps it",
		kind:      "PersistentVolumeClaim",
		oldObject: spec(`storageClassName: slow`),
		object:    spec(`storageClassName: slow`),
		mutated:   spec(`storageClassName: fast`),
		kept:      spec(`storageClassName: slow`),
	}})
}

func TestFrozenSetOnce(t *testing.T) {
	runCases(t, guard.Write.Frozen, []guardCase{{
		name:      "a field with no stored value can get one, whatever was sent",
		kind:      "Node",
		oldObject: spec(``),
		object:    spec(`providerID: sent`),
		mutated:   spec(`providerID: new, podCIDRs: [10.0.0.0/24]`),
		kept:      spec(`providerID: new, podCIDRs: [10.0.0.0/24]`),
	}, {
		name:      "a stored value is neither changed nor removed",
		kind:      "Node",
		oldObject: spec(`providerID: old, podCIDR: 10.0.0.0/24`),
		object:    spec(`providerID: old, podCIDR: 10.0.0.0/24`),
		mutated:   spec(`providerID: new`),
		kept:      spec(`providerID: old, podCIDR: 10.0.0.0/24`),
	}})
}

func TestFrozenSetOrLower(t *testing.T) {
	runCases(t, guard.Write.Frozen, []guardCase{{
		name:      "a Pod's deadline can be set",
		kind:      "Pod",
		oldObject: spec(``),
		object:    spec(``),
		mutated:   spec(`activeDeadlineSeconds: 60`),
		kept:      spec(`activeDeadlineSeconds: 60`),
	}, {
		name:      "it can be lowered",
		kind:      "Pod",
		oldObject: spec(`activeDeadlineSeconds: 60`),
		object:    spec(`activeDeadlineSeconds: 60`),
		mutated:   spec(`activeDeadlineSeconds: 59`),
		kept:      spec(`activeDeadlineSeconds: 59`),
	}, {
		name:      "it cannot be raised",
		kind:      "Pod",
		oldObject: spec(`activeDeadlineSeconds: 60`),
		object:    spec(`activeDeadlineSeconds: 60`),
		mutated:   spec(`activeDeadlineSeconds: 61`),
		kept:      spec(`activeDeadlineSeconds: 60`),
	}, {
		name:      "the limit is the stored deadline, and not the one that was sent",
		kind:      "Pod",
		oldObject: spec(`activeDeadlineSeconds: 60`),
		object:    spec(`activeDeadlineSeconds: 10`),
		mutated:   spec(`activeDeadlineSeconds: 30`),
		kept:      spec(`activeDeadlineSeconds: 30`),
	}, {
		name:      "it cannot be removed",
		kind:      "Pod",
		oldObject: spec(`activeDeadlineSeconds: 60`),
		object:    spec(`activeDeadlineSeconds: 60`),
		mutated:   spec(``),
		kept:      spec(`activeDeadlineSeconds: 60`),
	}})
}

func TestFrozenIfRequested(t *testing.T) {
	runCases(t, guard.Write.Frozen, []guardCase{{
		name:      "a Pod keeps an image that the request does not change",
		kind:      "Pod",
		oldObject: container(`image: "app:1"`),
		object:    container(`image: "app:1"`),
		mutated:   container(`image: "mirror/app:1"`),
		kept:      container(`image: "app:1"`),
	}, {
		name:      "an image that the request changes is edited, and the rest of its container is not",
		kind:      "Pod",
		oldObject: container(`image: "app:1"`),
		object:    container(`image: "app:2"`),
		mutated:   container(`image: "mirror/app:2", workingDir: /new`),
		kept:      container(`image: "mirror/app:2"`),
	}, {
		name:         "a user may ask for the restart",
		kind:         "Pod",
		allowRollout: true,
		oldObject:    container(`image: "app:1"`),
		object:       container(`image: "app:1"`),
		mutated:      container(`image: "mirror/app:1", workingDir: /new`),
		kept:         container(`image: "mirror/app:1"`),
	}})
}

// A container's args and a Pod's affinity terms are lists whose items have no identity.
func TestFrozenUnkeyedLists(t *testing.T) {
	terms := func(items string) string {
		return spec("affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [" + items + "]}}")
	}
	runCases(t, guard.Write.Frozen, []guardCase{{
		name:      "the stored list is put back",
		kind:      "Pod",
		oldObject: container(`args: [a, old]`),
		object:    container(`args: [a]`),
		mutated:   container(`args: [a, old], workingDir: /new`),
		kept:      container(`args: [a, old]`),
	}, {
		name:      "a list of scalars is one value, so no part of another list is kept",
		kind:      "Pod",
		oldObject: container(`args: [old, old]`),
		object:    container(`args: [a, b]`),
		mutated:   container(`args: [old, new]`),
		kept:      container(`args: [a, b]`),
	}, {
		name:      "a stored list is not removed",
		kind:      "Pod",
		oldObject: container(`args: [a]`),
		object:    container(`args: [a]`),
		mutated:   container(``),
		kept:      container(`args: [a]`),
	}, {
		name:      "maps that line up are judged leaf by leaf",
		kind:      "Pod",
		oldObject: terms(`{topologyKey: a, namespaces: [old]}, {topologyKey: b}`),
		object:    terms(`{topologyKey: a}, {topologyKey: b}`),
		mutated:   terms(`{topologyKey: a, namespaces: [old]}, {topologyKey: b, namespaces: [new]}`),
		kept:      terms(`{topologyKey: a, namespaces: [old]}, {topologyKey: b}`),
	}, {
		name:      "maps do not line up with a stored list of another length",
		kind:      "Pod",
		oldObject: terms(`{topologyKey: a, namespaces: [old]}`),
		object:    terms(`{topologyKey: a}, {topologyKey: b}`),
		mutated:   terms(`{topologyKey: a, namespaces: [old]}, {topologyKey: b}`),
		kept:      terms(`{topologyKey: a}, {topologyKey: b}`),
	}, {
		name:      "maps do not line up with a sent list of another length",
		kind:      "Pod",
		oldObject: terms(`{topologyKey: a}, {topologyKey: old}`),
		object:    terms(`{topologyKey: a}`),
		mutated:   terms(`{topologyKey: a}, {topologyKey: old, namespaces: [new]}`),
		kept:      terms(`{topologyKey: a}`),
	}, {
		name:      "a list that was not sent is put back without a newer rule's edit",
		kind:      "Pod",
		oldObject: terms(`{topologyKey: old}`),
		object:    spec(``),
		mutated:   terms(`{topologyKey: old, namespaces: [new]}`),
		kept:      terms(`{topologyKey: old}`),
	}, {
		name:      "a list that was not sent is not put back in part",
		kind:      "Pod",
		oldObject: terms(`{topologyKey: old, namespaces: [old]}`),
		object:    spec(``),
		mutated:   terms(`{topologyKey: old, namespaces: [new]}`),
		kept:      spec(``),
	}, {
		name:      "a list that was not sent is held if it has nothing of the stored one",
		kind:      "Pod",
		oldObject: terms(`{topologyKey: old}`),
		object:    spec(``),
		mutated:   terms(`{topologyKey: new}`),
		kept:      spec(``),
	}})
}
