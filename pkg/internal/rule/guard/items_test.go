package guard_test

import (
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/guard"
)

// env returns a Pod whose one container has the given variables, which are known by their names.
func env(items string) string { return container("env: [" + items + "]") }

func TestFrozenKeyedLists(t *testing.T) {
	runCases(t, guard.Write.Frozen, []guardCase{{
		name:      "a stored item is put back, and a new one is held",
		kind:      "Pod",
		oldObject: env(`{name: A}, {name: OLD}`),
		object:    env(`{name: A}`),
		mutated:   env(`{name: NEW}, {name: A}, {name: OLD}`),
		kept:      env(`{name: A}, {name: OLD}`),
	}, {
		name:      "held items leave no empty list behind",
		kind:      "Pod",
		oldObject: container(``),
		object:    container(``),
		mutated:   env(`{name: NEW}`),
		kept:      container(``),
	}, {
		name:      "an item is removed only if it is not stored",
		kind:      "Pod",
		oldObject: env(`{name: A}, {name: B}`),
		object:    env(`{name: A}, {name: UNSTORED}, {name: B}`),
		mutated:   env(`{name: B}`),
		kept:      env(`{name: A}, {name: B}`),
	}, {
		name:      "of a list that is removed whole, the stored items stay",
		kind:      "Pod",
		oldObject: env(`{name: A}`),
		object:    env(`{name: A}, {name: UNSTORED}`),
		mutated:   container(``),
		kept:      env(`{name: A}`),
	}, {
		name:      "the edits of each item are judged alone",
		kind:      "Pod",
		oldObject: env(`{name: A, value: old}, {name: B, value: sent}`),
		object:    env(`{name: A, value: sent}, {name: B, value: sent}`),
		mutated:   env(`{name: A, value: old}, {name: B, value: new}`),
		kept:      env(`{name: A, value: old}, {name: B, value: sent}`),
	}, {
		name:      "a stored item is put back without a newer rule's edit",
		kind:      "Pod",
		oldObject: spec(`containers: [{name: app}, {name: proxy, image: envoy}]`),
		object:    spec(`containers: [{name: app}]`),
		mutated:   spec(`containers: [{name: app}, {name: proxy, image: envoy, workingDir: /new}]`),
		kept:      spec(`containers: [{name: app}, {name: proxy, image: envoy}]`),
	}, {
		name:      "an item is not put back in part",
		kind:      "Pod",
		oldObject: env(`{name: A}, {name: TZ, value: UTC}`),
		object:    env(`{name: A}`),
		mutated:   env(`{name: A}, {name: TZ, value: CET}`),
		kept:      env(`{name: A}`),
	}, {
		name:      "an item is the stored one though it lacks the API server's defaults",
		kind:      "Pod",
		oldObject: container(`ports: [{containerPort: 80, protocol: TCP}]`),
		object:    container(``),
		mutated:   container(`ports: [{containerPort: 80}, {containerPort: 80, protocol: UDP}]`),
		kept:      container(`ports: [{containerPort: 80}]`),
	}, {
		name:      "items that share a name pair up in order",
		kind:      "Pod",
		oldObject: env(`{name: A, value: first}, {name: A, value: old}`),
		object:    env(`{name: A, value: first}, {name: A, value: second}`),
		mutated:   env(`{name: A, value: old}, {name: A, value: old}`),
		kept:      env(`{name: A, value: first}, {name: A, value: old}`),
	}, {
		name:      "scalars are known by their value",
		kind:      "Pod",
		oldObject: spec(`dnsConfig: {searches: [a, old]}`),
		object:    spec(`dnsConfig: {searches: [a]}`),
		mutated:   spec(`dnsConfig: {searches: [a, new, old]}`),
		kept:      spec(`dnsConfig: {searches: [a, old]}`),
	}})
}

func TestFrozenOrderOfItems(t *testing.T) {
	runCases(t, guard.Write.Frozen, []guardCase{{
		name:      "added items take their stored order, whatever order the rules now run in",
		kind:      "Pod",
		oldObject: env(`{name: FIRST}, {name: A}, {name: SECOND}, {name: THIRD}`),
		object:    env(`{name: A}`),
		mutated:   env(`{name: A}, {name: THIRD}, {name: SECOND}, {name: FIRST}`),
		kept:      env(`{name: FIRST}, {name: A}, {name: SECOND}, {name: THIRD}`),
	}, {
		name:      "a rule does not move stored items",
		kind:      "Pod",
		oldObject: env(`{name: A}, {name: B}`),
		object:    env(`{name: A}, {name: B}`),
		mutated:   env(`{name: B}, {name: A}`),
		kept:      env(`{name: A}, {name: B}`),
	}, {
		name:      "a rule may move sent items to their stored places",
		kind:      "Pod",
		oldObject: env(`{name: B}, {name: A}`),
		object:    env(`{name: A}, {name: B}`),
		mutated:   env(`{name: B}, {name: A}, {name: NEW}`),
		kept:      env(`{name: B}, {name: A}`),
	}, {
		name:      "the client's own order stays, and an added item follows the one that it followed",
		kind:      "Pod",
		oldObject: env(`{name: A}, {name: B}, {name: OLD}`),
		object:    env(`{name: B}, {name: A}`),
		mutated:   env(`{name: B}, {name: OLD}, {name: A}, {name: NEW}`),
		kept:      env(`{name: B}, {name: OLD}, {name: A}`),
	}, {
		name:      "the client's own item stays, though the stored order has no place for it",
		kind:      "Pod",
		oldObject: env(`{name: A}, {name: OLD}`),
		object:    env(`{name: A}, {name: SENT}`),
		mutated:   env(`{name: OLD}, {name: A}, {name: SENT}, {name: NEW}`),
		kept:      env(`{name: OLD}, {name: A}, {name: SENT}`),
	}})
}

func TestFrozenAddOnly(t *testing.T) {
	runCases(t, guard.Write.Frozen, []guardCase{{
		name:      "a Pod can gain tolerations, at either end",
		kind:      "Pod",
		oldObject: spec(`tolerations: [{key: a}]`),
		object:    spec(`tolerations: [{key: a}]`),
		mutated:   spec(`tolerations: [{key: first}, {key: a}, {key: last}]`),
		kept:      spec(`tolerations: [{key: first}, {key: a}, {key: last}]`),
	}, {
		name:      "it can gain its first",
		kind:      "Pod",
		oldObject: spec(``),
		object:    spec(``),
		mutated:   spec(`tolerations: [{key: new}]`),
		kept:      spec(`tolerations: [{key: new}]`),
	}, {
		name:      "it cannot lose one",
		kind:      "Pod",
		oldObject: spec(`tolerations: [{key: a}, {key: b}]`),
		object:    spec(`tolerations: [{key: a}, {key: b}]`),
		mutated:   spec(`tolerations: [{key: b}, {key: new}]`),
		kept:      spec(`tolerations: [{key: a}, {key: b}, {key: new}]`),
	}, {
		name:      "the seconds of a toleration can change",
		kind:      "Pod",
		oldObject: spec(`tolerations: [{key: a, tolerationSeconds: 300}]`),
		object:    spec(`tolerations: [{key: a, tolerationSeconds: 300}]`),
		mutated:   spec(`tolerations: [{key: a, tolerationSeconds: 600}]`),
		kept:      spec(`tolerations: [{key: a, tolerationSeconds: 600}]`),
	}, {
		name:      "a second item with the identity of another is no addition",
		kind:      "Pod",
		oldObject: spec(`tolerations: [{key: a}, {key: b}]`),
		object:    spec(`tolerations: [{key: a}, {key: b}]`),
		mutated:   spec(`tolerations: [{key: a}, {key: a}]`),
		kept:      spec(`tolerations: [{key: a}, {key: b}]`),
	}, {
		name:      "the other fields of a stored item are frozen",
		kind:      "CSINode",
		oldObject: spec(`drivers: [{name: a, nodeID: old}]`),
		object:    spec(`drivers: [{name: a, nodeID: old}]`),
		mutated:   spec(`drivers: [{name: a, nodeID: new}, {name: b, nodeID: new}]`),
		kept:      spec(`drivers: [{name: a, nodeID: old}, {name: b, nodeID: new}]`),
	}})
}

func TestFrozenRemoveOnly(t *testing.T) {
	runCases(t, guard.Write.Frozen, []guardCase{{
		name:      "a Pod can lose a scheduling gate, and cannot gain one",
		kind:      "Pod",
		oldObject: spec(`schedulingGates: [{name: a}, {name: b}]`),
		object:    spec(`schedulingGates: [{name: a}, {name: b}]`),
		mutated:   spec(`schedulingGates: [{name: b}, {name: new}]`),
		kept:      spec(`schedulingGates: [{name: b}]`),
	}, {
		name:      "it can lose them all",
		kind:      "Pod",
		oldObject: spec(`schedulingGates: [{name: a}]`),
		object:    spec(`schedulingGates: [{name: a}]`),
		mutated:   spec(`schedulingGates: []`),
		kept:      spec(`schedulingGates: []`),
	}, {
		name:      "a stored gate can be put back",
		kind:      "Pod",
		oldObject: spec(`schedulingGates: [{name: old}]`),
		object:    spec(``),
		mutated:   spec(`schedulingGates: [{name: old}, {name: new}]`),
		kept:      spec(`schedulingGates: [{name: old}]`),
	}})
}
