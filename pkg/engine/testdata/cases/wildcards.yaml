# Rules with * or group/* in match.kinds.
objects:
  - &widget {apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: {size: 3}}
  - &role {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: reader}}
  - &label [{default: {metadata: {labels: {team: shop}}}}]
cases:
  an expression reads a custom kind that has no schema:
    rules:
      a:
        match: {kinds: ["*"], when: "object.?spec.?size.orValue(0) > 2"}
        steps: [{set: {metadata: {labels: {size: {$cel: string(object.spec.size)}}}}}]
    object: *widget
    want: {/metadata/labels: {size: "3"}}
  a rule that selects on a label sees what another rule set:
    rules:
      a: {match: {kinds: ["*"], objectSelector: {matchLabels: {team: shop}}}, steps: [{set: {metadata: {labels: {billed: "yes"}}}}]}
      b: {match: {kinds: [example.com/*]}, steps: *label}
    object: *widget
    want: {/metadata/labels: {team: shop, billed: "yes"}}
  a wildcard runs beside a rule that has the pod template elsewhere:
    rules:
      a: {match: {kinds: ["*"]}, steps: *label}
      b: {match: {kinds: [example.com/Widget]}, podTemplatePath: spec.pod, steps: [{target: Containers, set: {tty: true}}]}
    object: *widget
    with: {/spec/pod: {spec: {containers: [{name: app, image: x}]}}}
    want: {/metadata/labels: {team: shop}, /spec/pod/spec/containers/0/tty: true}
  a wildcard for some namespaces leaves an object in none alone:
    rules:
      a: {match: {kinds: ["*"], namespaces: ["*"]}, steps: *label}
      b: {match: {kinds: ["*"], namespaceSelector: {matchLabels: {a: b}}}, steps: *label}
    object: *widget
    request: {namespace: ""}
    trace:
      - a skipped the object is in no namespace, and the rule's wildcard is for some namespaces only
      - b skipped the object is in no namespace, and the rule's wildcard is for some namespaces only
  but not one that the rule names:
    rules: {a: {match: {kinds: ["*", ClusterRole], namespaces: [shop]}, steps: *label}}
    object: *role
    want: {/metadata/labels: {team: shop}}
  and a Namespace is in itself:
    rules: {a: {match: {kinds: ["*"], namespaces: [shop]}, steps: *label}}
    object: {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
    want: {/metadata/labels: {team: shop}}
  excluding namespaces excludes no object outside them:
    rules: {a: {match: {kinds: ["*"], excludeNamespaces: ["*"]}, steps: *label}}
    object: *role
    want: {/metadata/labels: {team: shop}}
  the trace says why a kind is left out:
    rules:
      a: {match: {kinds: ["*"]}, steps: *label}
      b: {match: {kinds: ["*"], excludeKinds: [core/*]}, steps: *label}
    object: {apiVersion: v1, kind: Event, metadata: {name: e}}
    trace:
      - a skipped no wildcard stands for the kind, and match.kinds does not name it
      - b skipped the kind is in match.excludeKinds
