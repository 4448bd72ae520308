package guard_test

import (
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/guard"
)

func TestOptedOut(t *testing.T) {
	runCases(t, guard.Write.OptedOut, []guardCase{{
		name:        "a template that opts out stays as it came, and the rest of the workload changes",
		kind:        "Deployment",
		optOutLabel: "ignore",
		object:      `spec: {replicas: 1, template: {metadata: {labels: {ignore: "true"}}}}`,
		mutated:     `spec: {replicas: 2, template: {metadata: {labels: {ignore: "true"}}, spec: {hostname: a}}}`,
		kept:        `spec: {replicas: 2, template: {metadata: {labels: {ignore: "true"}}}}`,
	}, {
		name:        "a CronJob's template is found below its job template",
		kind:        "CronJob",
		optOutLabel: "ignore",
		object:      `spec: {jobTemplate: {spec: {template: {metadata: {labels: {ignore: "true"}}}}}}`,
		mutated:     `spec: {jobTemplate: {spec: {backoffLimit: 1, template: {metadata: {labels: {ignore: "true", a: b}}}}}}`,
		kept:        `spec: {jobTemplate: {spec: {backoffLimit: 1, template: {metadata: {labels: {ignore: "true"}}}}}}`,
	}, {
		name:        "a rule cannot take the label away",
		kind:        "Deployment",
		optOutLabel: "ignore",
		object:      `spec: {template: {metadata: {labels: {ignore: "true"}}}}`,
		mutated:     `spec: {template: {metadata: {labels: {}}}}`,
		kept:        `spec: {template: {metadata: {labels: {ignore: "true"}}}}`,
	}, {
		name:        "a label that a rule adds does not count",
		kind:        "Deployment",
		optOutLabel: "ignore",
		object:      `spec: {template: {}}`,
		mutated:     `spec: {template: {metadata: {labels: {ignore: "true"}}}}`,
		kept:        `spec: {template: {metadata: {labels: {ignore: "true"}}}}`,
	}, {
		name:        "a template that comes to opt out loses its earlier edits",
		kind:        "Deployment",
		optOutLabel: "ignore",
		object:      `spec: {template: {metadata: {labels: {ignore: "true", a: old}}}}`,
		own:         `spec: {template: {metadata: {labels: {ignore: "true"}}}}`,
		mutated:     `spec: {template: {metadata: {labels: {ignore: "true", a: new}}}}`,
		kept:        `spec: {template: {metadata: {labels: {ignore: "true"}}}}`,
	}, {
		name:        "the label must be true",
		kind:        "Deployment",
		optOutLabel: "ignore",
		object:      `spec: {template: {metadata: {labels: {ignore: "false"}}}}`,
		mutated:     `spec: {template: {metadata: {labels: {ignore: "false"}}, spec: {hostname: a}}}`,
		kept:        `spec: {template: {metadata: {labels: {ignore: "false"}}, spec: {hostname: a}}}`,
	}, {
		name:    "nothing opts out if no label is configured",
		kind:    "Deployment",
		object:  `spec: {template: {metadata: {labels: {ignore: "true"}}}}`,
		mutated: `spec: {template: {metadata: {labels: {ignore: "true"}}, spec: {hostname: a}}}`,
		kept:    `spec: {template: {metadata: {labels: {ignore: "true"}}, spec: {hostname: a}}}`,
	}})
}

func TestOwned(t *testing.T) {
	const (
		withController = "metadata: {ownerReferences: [{uid: a, controller: true}]}\n"
		withOwner      = "metadata: {ownerReferences: [{uid: a}]}\n"
	)
	runCases(t, guard.Write.Owned, []guardCase{{
		name:    "a workload with a controller keeps its template, and the rest changes",
		kind:    "ReplicaSet",
		object:  withController + `spec: {replicas: 1, template: {spec: {hostname: a}}}`,
		mutated: withController + `spec: {replicas: 2, template: {spec: {hostname: b}}}`,
		kept:    withController + `spec: {replicas: 2, template: {spec: {hostname: a}}}`,
	}, {
		name:    "a rule does not free the template by removing the owner",
		kind:    "ReplicaSet",
		object:  withController + template(`hostname: a`),
		mutated: template(`hostname: b`),
		kept:    template(`hostname: a`),
	}, {
		name:    "an owner that is no controller holds nothing back",
		kind:    "ReplicaSet",
		object:  withOwner + template(`hostname: a`),
		mutated: withOwner + template(`hostname: b`),
		kept:    withOwner + template(`hostname: b`),
	}, {
		name:    "a Pod is no template, so it changes though it has a controller",
		kind:    "Pod",
		object:  withController + spec(`hostname: a`),
		mutated: withController + spec(`hostname: b`),
		kept:    withController + spec(`hostname: b`),
	}, {
		name:    "a custom kind's template is held if it has containers",
		kind:    "example.com/Runner",
		object:  withController + template(`containers: [{name: app}]`),
		mutated: withController + template(`containers: [{name: app}], hostname: b`),
		kept:    withController + template(`containers: [{name: app}]`),
	}, {
		name:    "a custom kind's template without containers is no pod template",
		kind:    "example.com/Runner",
		object:  withController + template(`size: 1`),
		mutated: withController + template(`size: 2`),
		kept:    withController + template(`size: 2`),
	}})
}

func TestRollout(t *testing.T) {
	runCases(t, guard.Write.Rollout, []guardCase{{
		name:    "a write that does not keep the template is a rollout anyway, and gets every edit",
		kind:    "Deployment",
		object:  template(`hostname: a`),
		mutated: template(`hostname: a, subdomain: new`),
		kept:    template(`hostname: a, subdomain: new`),
	}, {
		name:          "scaling leaves the template as stored, and the rest of the workload changes",
		kind:          "Deployment",
		keepsTemplate: true,
		object:        `spec: {replicas: 2, template: {spec: {hostname: a}}}`,
		mutated:       `spec: {replicas: 2, paused: true, template: {spec: {hostname: a, subdomain: new}}}`,
		kept:          `spec: {replicas: 2, paused: true, template: {spec: {hostname: a}}}`,
	}, {
		name:          "a stored edit that no rule makes any more stays",
		kind:          "Deployment",
		keepsTemplate: true,
		object:        template(`hostname: a, priorityClassName: old`),
		mutated:       template(`hostname: a, subdomain: new`),
		kept:          template(`hostname: a, priorityClassName: old`),
	}, {
		name:          "a user may ask for a rollout",
		kind:          "Deployment",
		keepsTemplate: true,
		allowRollout:  true,
		object:        template(`hostname: a`),
		mutated:       template(`hostname: a, subdomain: new`),
		kept:          template(`hostname: a, subdomain: new`),
	}, {
		name:          "a Pod has no template to roll out",
		kind:          "Pod",
		keepsTemplate: true,
		object:        `metadata: {name: web}`,
		mutated:       `metadata: {name: web, labels: {a: b}}`,
		kept:          `metadata: {name: web, labels: {a: b}}`,
	}})
}

// In each case an older rule made an edit that is stored, and today's rules do not make it.
func TestFrozenKeepsStoredEdits(t *testing.T) {
	runCases(t, guard.Write.Frozen, []guardCase{{
		name:      "a stored edit stays though a newer rule overwrites it",
		kind:      "Pod",
		oldObject: spec(`subdomain: old`),
		object:    spec(`subdomain: old`),
		mutated:   spec(`subdomain: new`),
		kept:      spec(`subdomain: old`),
	}, {
		name:      "a stored item stays though its rule is gone",
		kind:      "Pod",
		oldObject: container(`env: [{name: OLD}]`),
		object:    container(`env: [{name: OLD}]`),
		mutated:   container(``),
		kept:      container(`env: [{name: OLD}]`),
	}, {
		name:      "where a field is mutable, today's rules win",
		kind:      "Pod",
		oldObject: `metadata: {labels: {a: old, b: old}}`,
		object:    `metadata: {labels: {a: old, b: old}}`,
		mutated:   `metadata: {labels: {a: new}}`,
		kept:      `metadata: {labels: {a: new}}`,
	}, {
		name:      "a deadline cannot be taken out again",
		kind:      "Pod",
		oldObject: spec(`activeDeadlineSeconds: 60`),
		object:    spec(`activeDeadlineSeconds: 60`),
		mutated:   spec(``),
		kept:      spec(`activeDeadlineSeconds: 60`),
	}})
}

// A Secret stores as data what was written as stringData. In base64, b2xk is "old".
func TestFrozenKnowsBothSpellings(t *testing.T) {
	runCases(t, guard.Write.Frozen, []guardCase{{
		name:      "an immutable Secret gets again the stringData that it stores as data",
		kind:      "Secret",
		oldObject: `{immutable: true, data: {a: b2xk}}`,
		object:    `{immutable: true}`,
		mutated:   `{immutable: true, stringData: {a: old, b: new}}`,
		kept:      `{immutable: true, stringData: {a: old}}`,
	}, {
		name:      "stringData with other contents is held",
		kind:      "Secret",
		oldObject: `{immutable: true, data: {a: b2xk}}`,
		object:    `{immutable: true, data: {a: b2xk}}`,
		mutated:   `{immutable: true, data: {a: b2xk}, stringData: {a: new}}`,
		kept:      `{immutable: true, data: {a: b2xk}}`,
	}, {
		name:      "an annotation is not folded into its field, so a new one is held though the two agree",
		kind:      "PersistentVolumeClaim",
		oldObject: `{metadata: {name: a}, spec: {storageClassName: fast}}`,
		object:    `{metadata: {name: a}, spec: {storageClassName: fast}}`,
		mutated:   `{metadata: {name: a, annotations: {volume.beta.kubernetes.io/storage-class: fast}}, spec: {storageClassName: fast}}`,
		kept:      `{metadata: {name: a}, spec: {storageClassName: fast}}`,
	}})
}
