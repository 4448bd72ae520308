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
		name:    "a new workload gets every edit",
		kind:    "Deployment",
		object:  template(`hostname: a`),
		mutated: template(`hostname: a, subdomain: new`),
		kept:    template(`hostname: a, subdomain: new`),
	}, {
		name:      "scaling leaves the template as stored, and the rest of the workload changes",
		kind:      "Deployment",
		oldObject: `spec: {replicas: 1, template: {spec: {hostname: a}}}`,
		object:    `spec: {replicas: 2, template: {spec: {hostname: a}}}`,
		mutated:   `spec: {replicas: 2, paused: true, template: {spec: {hostname: a, subdomain: new}}}`,
		kept:      `spec: {replicas: 2, paused: true, template: {spec: {hostname: a}}}`,
	}, {
		name:      "a request that changes the template is a rollout anyway, and gets every edit",
		kind:      "Deployment",
		oldObject: template(`hostname: a`),
		object:    template(`hostname: b`),
		mutated:   template(`hostname: b, subdomain: new`),
		kept:      template(`hostname: b, subdomain: new`),
	}, {
		name:      "a manifest that is sent again gets the stored edits and not the new one",
		kind:      "Deployment",
		oldObject: template(`hostname: a, priorityClassName: old`),
		object:    template(`hostname: a`),
		mutated:   template(`hostname: a, priorityClassName: old, subdomain: new`),
		kept:      template(`hostname: a, priorityClassName: old`),
	}, {
		name:      "a stored edit that no rule makes any more means a rollout, with every edit",
		kind:      "Deployment",
		oldObject: template(`hostname: a, priorityClassName: old`),
		object:    template(`hostname: a`),
		mutated:   template(`hostname: a, subdomain: new`),
		kept:      template(`hostname: a, subdomain: new`),
	}, {
		name:      "a template that lacks only the API server's defaults counts as stored",
		kind:      "Deployment",
		oldObject: template(`hostname: a, dnsPolicy: ClusterFirst`),
		object:    template(`hostname: a`),
		mutated:   template(`hostname: a, subdomain: new`),
		kept:      template(`hostname: a`),
	}, {
		name:      "such a template still gets the edits that are stored",
		kind:      "Deployment",
		oldObject: template(`hostname: a, dnsPolicy: ClusterFirst`),
		object:    template(`hostname: a`),
		mutated:   template(`hostname: a, dnsPolicy: ClusterFirst, subdomain: new`),
		kept:      template(`hostname: a, dnsPolicy: ClusterFirst`),
	}, {
		name:      "a template that the rules leave alone stays as sent",
		kind:      "Deployment",
		oldObject: `spec: {template: {spec: {hostname: a}}}`,
		object:    `spec: {template: {spec: {hostname: b}}}`,
		mutated:   `spec: {paused: true, template: {spec: {hostname: b}}}`,
		kept:      `spec: {paused: true, template: {spec: {hostname: b}}}`,
	}, {
		name:         "a user may ask for a rollout",
		kind:         "Deployment",
		allowRollout: true,
		oldObject:    template(`hostname: a`),
		object:       template(`hostname: a`),
		mutated:      template(`hostname: a, subdomain: new`),
		kept:         template(`hostname: a, subdomain: new`),
	}, {
		name:      "a Pod has no template to roll out",
		kind:      "Pod",
		oldObject: `metadata: {name: web}`,
		object:    `metadata: {name: web}`,
		mutated:   `metadata: {name: web, labels: {a: b}}`,
		kept:      `metadata: {name: web, labels: {a: b}}`,
	}})
}

// In each case an older rule made an edit that is stored, and a newer rule now
// undoes it. Only the draft between the two still shows the older rule's edit.
func TestRolloutWithDrafts(t *testing.T) {
	runCases(t, guard.Write.Rollout, []guardCase{{
		name:      "a stored edit is put back though a newer rule overwrites it",
		kind:      "Deployment",
		oldObject: template(`hostname: a, subdomain: old`),
		object:    template(`hostname: a`),
		drafts:    []string{template(`hostname: a, subdomain: old`)},
		mutated:   template(`hostname: a, subdomain: new`),
		kept:      template(`hostname: a, subdomain: old`),
	}, {
		name:      "a stored edit is put back though a newer rule removes it",
		kind:      "Deployment",
		oldObject: template(`hostname: a, subdomain: old`),
		object:    template(`hostname: a`),
		drafts:    []string{template(`hostname: a, subdomain: old`)},
		mutated:   template(`hostname: a`),
		kept:      template(`hostname: a, subdomain: old`),
	}, {
		name:      "in a real rollout the newer rule wins",
		kind:      "Deployment",
		oldObject: template(`hostname: a, subdomain: old`),
		object:    template(`hostname: b`),
		drafts:    []string{template(`hostname: b, subdomain: old`)},
		mutated:   template(`hostname: b, subdomain: new`),
		kept:      template(`hostname: b, subdomain: new`),
	}})
}

func TestFrozenWithDrafts(t *testing.T) {
	const (
		withController = "metadata: {ownerReferences: [{uid: a, controller: true}]}\n"
		optedOut       = `spec: {template: {metadata: {labels: {ignore: "true"}}}}`
	)
	runCases(t, guard.Write.Frozen, []guardCase{{
		name:      "a stored edit is put back though a newer rule overwrites it",
		kind:      "Pod",
		oldObject: spec(`subdomain: old`),
		object:    spec(``),
		drafts:    []string{spec(`subdomain: old`)},
		mutated:   spec(`subdomain: new`),
		kept:      spec(`subdomain: old`),
	}, {
		name:      "a stored item is put back though a newer rule removes it",
		kind:      "Pod",
		oldObject: container(`env: [{name: OLD}]`),
		object:    container(``),
		drafts:    []string{container(`env: [{name: OLD}]`)},
		mutated:   container(``),
		kept:      container(`env: [{name: OLD}]`),
	}, {
		name:      "each draft puts back its own part",
		kind:      "Pod",
		oldObject: spec(`hostname: old, subdomain: old`),
		object:    spec(``),
		drafts:    []string{spec(`hostname: old`), spec(`hostname: new, subdomain: old`)},
		mutated:   spec(`hostname: new, subdomain: new`),
		kept:      spec(`hostname: old, subdomain: old`),
	}, {
		name:      "a draft's edit that is not stored is not kept",
		kind:      "Pod",
		oldObject: spec(`hostname: a`),
		object:    spec(`hostname: a`),
		drafts:    []string{spec(`hostname: a, subdomain: passing`)},
		mutated:   spec(`hostname: a`),
		kept:      spec(`hostname: a`),
	}, {
		name:      "where a field is mutable, the last rule wins over a draft",
		kind:      "Pod",
		oldObject: `metadata: {labels: {a: old, b: old}}`,
		object:    `metadata: {}`,
		drafts:    []string{`metadata: {labels: {a: old, b: old}}`},
		mutated:   `metadata: {labels: {a: new}}`,
		kept:      `metadata: {labels: {a: new}}`,
	}, {
		name:      "a draft does not lower a deadline that the last rule raises",
		kind:      "Pod",
		oldObject: spec(`activeDeadlineSeconds: 60`),
		object:    spec(`activeDeadlineSeconds: 60`),
		drafts:    []string{spec(`activeDeadlineSeconds: 30`)},
		mutated:   spec(`activeDeadlineSeconds: 90`),
		kept:      spec(`activeDeadlineSeconds: 60`),
	}, {
		name:      "a list that a draft emptied leaves no parent behind",
		kind:      "Pod",
		oldObject: spec(`hostname: a`),
		object:    spec(`hostname: a`),
		drafts:    []string{spec(`hostname: a, dnsConfig: {options: []}`)},
		mutated:   spec(`hostname: a`),
		kept:      spec(`hostname: a`),
	}, {
		name:      "a draft does not edit the template of a workload that has a controller",
		kind:      "Job",
		oldObject: withController + template(`hostname: a, subdomain: old`),
		object:    withController + template(`hostname: a`),
		drafts:    []string{withController + template(`hostname: a, subdomain: old`)},
		mutated:   withController + template(`hostname: a`),
		kept:      withController + template(`hostname: a`),
	}, {
		name:        "a draft does not edit a template that opts out",
		kind:        "Job",
		optOutLabel: "ignore",
		oldObject:   `spec: {template: {metadata: {labels: {ignore: "true", a: old}}}}`,
		object:      optedOut,
		drafts:      []string{`spec: {template: {metadata: {labels: {ignore: "true", a: old}}}}`},
		mutated:     optedOut,
		kept:        optedOut,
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
