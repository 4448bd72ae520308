package guard_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/guard"
)

// controlled returns an object that has a controller, and the given fields in its metadata.
func controlled(fields string) string {
	return "metadata: {ownerReferences: [{uid: boss, controller: true}], " + fields + "}"
}

func TestClaimedKeepsLabels(t *testing.T) {
	runCases(t, guard.Write.Claimed, []guardCase{{
		name:    "a Pod keeps the labels that it came with, and can gain others",
		kind:    "Pod",
		object:  controlled(`labels: {changed: sent, removed: sent}`),
		mutated: controlled(`labels: {changed: new, added: new}`),
		kept:    controlled(`labels: {changed: sent, removed: sent, added: new}`),
	}, {
		name:    "a Pod can gain its first label",
		kind:    "Pod",
		object:  controlled(``),
		mutated: controlled(`labels: {added: new}`),
		kept:    controlled(`labels: {added: new}`),
	}, {
		name:    "a ReplicaSet keeps its labels when a rule removes them all",
		kind:    "ReplicaSet",
		object:  controlled(`labels: {app: web}`),
		mutated: controlled(``),
		kept:    controlled(`labels: {app: web}`),
	}, {
		name:    "the rest of the metadata changes",
		kind:    "ControllerRevision",
		object:  controlled(`labels: {app: web}, annotations: {a: sent}`),
		mutated: controlled(`labels: {app: web}, annotations: {a: new}`),
		kept:    controlled(`labels: {app: web}, annotations: {a: new}`),
	}, {
		name:      "a rule may put back a stored label, or the stored absence of one",
		kind:      "Pod",
		oldObject: controlled(`labels: {app: old, tier: old}`),
		object:    controlled(`labels: {app: sent, tier: sent, extra: sent}`),
		mutated:   controlled(`labels: {app: old, tier: new}`),
		kept:      controlled(`labels: {app: old, tier: sent}`),
	}, {
		name:          "a new label is held if the owner's selector refuses it",
		kind:          "Pod",
		ownerSelector: "app=web, !canary, zone notin (eu), tier notin (db)",
		object:        controlled(`labels: {app: web}`),
		mutated:       controlled(`labels: {app: web, canary: new, zone: eu, tier: front}`),
		kept:          controlled(`labels: {app: web, tier: front}`),
	}, {
		name:          "a label that was sent stays even if the selector refuses it",
		kind:          "Pod",
		ownerSelector: "!canary",
		object:        controlled(`labels: {canary: sent}`),
		mutated:       controlled(`labels: {canary: sent, added: new}`),
		kept:          controlled(`labels: {canary: sent, added: new}`),
	}, {
		name:          "a held label leaves no empty map behind",
		kind:          "Pod",
		ownerSelector: "!canary",
		object:        controlled(``),
		mutated:       controlled(`labels: {canary: new}`),
		kept:          controlled(``),
	}, {
		name:    "a Pod with no controller can lose its labels",
		kind:    "Pod",
		object:  `metadata: {ownerReferences: [{uid: a}], labels: {app: web}}`,
		mutated: `metadata: {ownerReferences: [{uid: a}]}`,
		kept:    `metadata: {ownerReferences: [{uid: a}]}`,
	}, {
		name:    "so can a kind that no controller finds by its labels",
		kind:    "ConfigMap",
		object:  controlled(`labels: {app: web}`),
		mutated: controlled(``),
		kept:    controlled(``),
	}})
}

func TestClaimedKeepsTheController(t *testing.T) {
	owners := func(items string) string { return "metadata: {ownerReferences: [" + items + "]}" }
	runCases(t, guard.Write.Claimed, []guardCase{{
		name:    "the controller stays when a rule removes every owner",
		kind:    "Pod",
		object:  owners(`{uid: a}, {uid: boss, controller: true}`),
		mutated: `metadata: {}`,
		kept:    owners(`{uid: boss, controller: true}`),
	}, {
		name:    "it stays as it was sent and where it was sent, while other owners change",
		kind:    "Pod",
		object:  owners(`{uid: a}, {uid: boss, controller: true}, {uid: b}`),
		mutated: owners(`{uid: a, name: new}, {uid: boss, controller: false}, {uid: c}`),
		kept:    owners(`{uid: a, name: new}, {uid: boss, controller: true}, {uid: c}`),
	}, {
		name:    "a new controller does not take its place",
		kind:    "Pod",
		object:  owners(`{uid: boss, controller: true}`),
		mutated: owners(`{uid: rival, controller: true}`),
		kept:    owners(`{uid: boss, controller: true}`),
	}, {
		name:    "another owner is not made the controller",
		kind:    "Pod",
		object:  owners(`{uid: boss, controller: true}, {uid: a, controller: false}`),
		mutated: owners(`{uid: a, controller: true, name: new}`),
		kept:    owners(`{uid: boss, controller: true}, {uid: a, controller: false, name: new}`),
	}})
}

// Reading an owner's selector may cost a request to the API server.
func TestClaimedReadsTheSelectorOnlyForANewLabel(t *testing.T) {
	write := guardCase{kind: "Pod", object: controlled(`labels: {app: web}`)}.write(t)
	write.OwnerSelector = func() labels.Requirements {
		t.Error("the selector was read, though no label is new")
		return nil
	}
	write.Claimed(parse(t, controlled(`labels: {app: changed}`)))
}
