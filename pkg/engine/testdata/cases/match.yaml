# Which requests a rule matches, in what order rules run, and how they settle.
objects:
  - &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: web, labels: {app: web}}
    spec:
      containers: [{name: app, image: "ghcr.io/shop/web:1"}]
  - &namespace {apiVersion: v1, kind: Namespace, metadata: {name: team-a, labels: {tier: dev}}}
  - &label [{set: {metadata: {labels: {seen: ok}}}}]

cases:
  each mismatch is explained:
    rules:
      a: {match: {kinds: [Service]}, steps: *label}
      b: {match: {kinds: [Pod], operations: [UPDATE]}, steps: *label}
      c: {match: {kinds: [Pod], namespaces: ["s*x"]}, steps: *label}
      d: {match: {kinds: [Pod], excludeNamespaces: ["*o*"]}, steps: *label}
      e: {match: {kinds: [Pod], names: ["we?"]}, steps: *label}
      f: {match: {kinds: [Pod], objectSelector: {matchExpressions: [{key: app, operator: DoesNotExist}]}}, steps: *label}
      g: {match: {kinds: [Pod], os: windows}, steps: *label}
      h: {match: {kinds: [Pod], namespaceSelector: {matchLabels: {tier: prod}}}, steps: *label}
      i: {match: {kinds: [Pod], when: "request.userInfo.username == 'root'"}, steps: *label}
      j: {match: {kinds: [Pod]}, steps: [{set: {metadata: {labels: {app: web}}}}]}
    namespace: {labels: {tier: dev}}
    object: *pod
    trace:
      - a skipped the kind is not in match.kinds
      - b skipped the operation is not in match.operations
      - c skipped the namespace is not in match.namespaces
      - d skipped the namespace is in match.excludeNamespaces
      - e skipped the name is not in match.names
      - f skipped the labels do not satisfy match.objectSelector
      - g skipped the pod's operating system is not match.os
      - h skipped the namespace's labels do not satisfy match.namespaceSelector
      - i skipped match.when is false
      - j unchanged

  rules for named and for any namespaces run in one order:
    rules:
      a: {order: 2, match: {kinds: [Pod], namespaces: [shop, shop]}, steps: [{default: {metadata: {finalizers: [x/a]}}}]}
      b: {order: 3, match: {kinds: [Pod]}, steps: [{default: {metadata: {finalizers: [x/b]}}}]}
      c: {order: -1, match: {kinds: [Pod], namespaces: ["sh*"]}, steps: [{default: {metadata: {finalizers: [x/c]}}}]}
      d: {match: {kinds: [Pod], namespaces: [other]}, steps: [{default: {metadata: {finalizers: [x/d]}}}]}
    object: *pod
    want: {/metadata/finalizers: [x/c, x/a, x/b]}

  a glob crosses slashes:
    rules:
      pull: {match: {kinds: [Pod]}, steps: [{target: Containers, containers: {images: ["ghcr.io/*:1"]}, set: {imagePullPolicy: Always}}]}
    object: *pod
    want: {/spec/containers/0/imagePullPolicy: Always}

  spec.os wins over the node selector:
    object: *pod
    with: {/spec/os: {name: windows}, /spec/nodeSelector: {kubernetes.io/os: linux}}

  a subresource is left alone:
    object: *pod
    request: {subResource: status}

  a DELETE is left alone:
    object: *pod
    request: {operation: DELETE}

  a Namespace is its own namespace:
    rules:
      own: {match: {kinds: [Namespace], namespaces: ["team-*"], namespaceSelector: {matchLabels: {tier: dev}}}, steps: *label}
      other: {match: {kinds: [Namespace], excludeNamespaces: [team-a]}, steps: [{set: {metadata: {labels: {other: ok}}}}]}
    object: *namespace
    want: {/metadata/labels/seen: ok}

  other cluster-scoped objects ignore namespace filters:
    rules:
      any: {match: {kinds: [Node], namespaces: [shop], excludeNamespaces: ["*"], namespaceSelector: {matchLabels: {a: b}}}, steps: *label}
    object: {apiVersion: v1, kind: Node, metadata: {name: worker}}
    want: {/metadata/labels: {seen: ok}}

  an unknown namespace fails the rule:
    rules:
      tiered: {match: {kinds: [Pod], namespaceSelector: {matchExpressions: [{key: tier, operator: DoesNotExist}]}}, steps: *label}
    object: *pod
    says: tiered.*namespace "shop" are unknown

  CEL cannot absorb an unknown namespace:
    rules:
      tiered: {onError: Deny, match: {kinds: [Pod], when: "has(namespaceObject.metadata.labels) && object.kind == 'x'"}, steps: *label}
    object: *pod
    denied: true
    says: tiered.*unknown

  a label from a later rule lets an earlier one match:
    rules:
      a: {match: {kinds: [Pod], objectSelector: {matchLabels: {seen: ok}}}, steps: [{set: {spec: {hostname: seen}}}]}
      b: {match: {kinds: [Pod]}, steps: *label}
    object: *pod
    want: {/metadata/labels/seen: ok, /spec/hostname: seen}
    trace: [a applied spec.hostname, b applied metadata.labels.seen]

  rules that were left out by label or name come in, in order, when an edit selects them:
    rules:
      a: {match: {kinds: [Pod], objectSelector: {matchLabels: {app: web, seen: ok}}}, steps: [{default: {metadata: {finalizers: [x/a]}}}]}
      b: {match: {kinds: [Pod]}, steps: [{set: {metadata: {name: new, labels: {seen: ok}}}}]}
      c: {match: {kinds: [Pod], objectSelector: {matchLabels: {seen: ok}}}, steps: [{default: {metadata: {finalizers: [x/c]}}}]}
      d: {match: {kinds: [Pod], names: [new, new]}, steps: [{default: {metadata: {finalizers: [x/d]}}}]}
      e: {match: {kinds: [Pod]}, steps: [{default: {metadata: {finalizers: [x/e]}}}]}
    object: *pod
    want: {/metadata/name: new, /metadata/labels/seen: ok, /metadata/finalizers: [x/c, x/d, x/e, x/a]}

  rules that undo each other leave no patch:
    rules:
      a: {match: {kinds: [Pod]}, steps: [{set: {metadata: {labels: {app: other}}}}]}
      b: {match: {kinds: [Pod]}, steps: [{set: {metadata: {labels: {app: web}}}}]}
    object: *pod
    trace: [a unchanged, b unchanged]

  a runaway rule does not take down two that overwrite each other:
    rules:
      a: {match: {kinds: [Pod]}, steps: [{set: {spec: {hostname: a}}}]}
      b: {match: {kinds: [Pod]}, steps: [{set: {spec: {hostname: b}}}]}
      grow: {match: {kinds: [Pod]}, steps: [{set: {metadata: {labels: {app: {$cel: "object.metadata.labels.app + 'x'"}}}}}]}
    object: *pod
    want: {/spec/hostname: b}
    says: '^kubegraft: rule "grow" failed: metadata.labels.app: it does not settle[^"]*$'

  a rule that fails in a later pass leaves nothing behind:
    rules:
      a: {match: {kinds: [example.com/Widget]}, steps: [{set: {metadata: {labels: {a: ok}}}}, {each: spec.parts, set: {seen: true}}]}
      b: {match: {kinds: [example.com/Widget], objectSelector: {matchLabels: {a: ok}}}, steps: [{set: {spec: {followed: true}}}]}
      c: {match: {kinds: [example.com/Widget]}, steps: [{set: {spec: {parts: none}}}]}
    object: {apiVersion: example.com/v1, kind: Widget, metadata: {name: w}}
    want: {/spec: {parts: none}}
    says: '"a" failed: spec.parts: the rule expects a list where the object has a string'

  no other rule sees an audit, and it never denies:
    rules:
      a: {mode: Audit, match: {kinds: [Pod]}, steps: *label}
      b: {match: {kinds: [Pod], objectSelector: {matchLabels: {seen: ok}}}, steps: [{set: {spec: {hostname: seen}}}]}
      c: {mode: Audit, onError: Deny, match: {kinds: [Pod], when: "object.spec.hostname == ''"}, steps: *label}
    object: *pod
    says: '"a" \(Audit\) would change metadata.labels.seen.*"c" failed: no such key: hostname'

  a denial carries no patch:
    rules:
      a: {match: {kinds: [Pod]}, steps: *label}
      b: {onError: Deny, match: {kinds: [Pod], when: "object.spec.hostname == ''"}, steps: *label}
    object: *pod
    denied: true
    says: '"b" failed'

  a rule fails on a version that it does not fit:
    rules:
      calm: {match: {kinds: [HorizontalPodAutoscaler]}, steps: [{default: {spec: {behavior: {scaleDown: {selectPolicy: Min}}}}}]}
    object: {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {maxReplicas: 3}}
    says: calm.*version v1.*behavior

  a value that is added and removed leaves no parent behind:
    presets: [dns-single-request-reopen, run-as-non-root]
    rules:
      env: {match: {kinds: [Pod]}, steps: [{target: Containers, default: {env: [{name: A, value: a}]}}]}
      undo:
        match: {kinds: [Pod]}
        steps: [{remove: ["spec.dnsConfig.options[*]", spec.securityContext.runAsNonRoot, "spec.containers[*].env[name=A]"]}]
    object: *pod

  but an empty value that a rule wrote, or that means something, stays:
    rules:
      a: {match: {kinds: [Pod]}, steps: [{default: {spec: {securityContext: {}, volumes: [{name: a, emptyDir: {medium: Memory}}]}}}]}
      b: {match: {kinds: [Pod]}, steps: [{remove: ["spec.volumes[*].emptyDir.medium", metadata.labels.app]}]}
    object: *pod
    want: {/spec/securityContext: {}, /spec/volumes: [{name: a, emptyDir: {}}], /metadata/labels: {}}

  a later rule that restores a zero value or a quantity leaves no patch:
    rules:
      a: {match: {kinds: [Pod]}, steps: [{set: {spec: {hostNetwork: true, overhead: {cpu: 1}}}}]}
      b: {match: {kinds: [Pod]}, steps: [{set: {spec: {hostNetwork: false, overhead: {cpu: 0.5}}}}]}
    object: *pod
    with: {/spec/overhead: {cpu: 500m}}

  a failure that a later rule cures is none:
    rules:
      a: {onError: Deny, match: {kinds: [Pod]}, steps: [{set: {spec: {hostname: {$cel: object.metadata.labels.seen}}}}]}
      b: {match: {kinds: [Pod]}, steps: *label}
    object: *pod
    want: {/metadata/labels/seen: ok, /spec/hostname: ok}

  an audit tells what it would write before a later rule does:
    rules:
      a: {mode: Audit, match: {kinds: [Pod]}, steps: [{default: {spec: {hostname: a}}}]}
      b: {match: {kinds: [Pod]}, steps: [{default: {spec: {hostname: b}}}]}
      c: {mode: Audit, match: {kinds: [Pod]}, steps: [{default: {spec: {hostname: c}}}]}
    object: *pod
    want: {/spec/hostname: b}
    says: '^kubegraft: rule "a" \(Audit\) would change spec.hostname$'

  an audit names the leaves and items in a new parent:
    rules:
      a: {mode: Audit, match: {kinds: [Pod]}, steps: [{default: {metadata: {annotations: {a: b}}, spec: {dnsConfig: {options: [{name: x}]}}}}]}
    object: *pod
    says: would change metadata.annotations.a, spec.dnsConfig.options\[name=x\]$

  a cluster-scoped kind ignores namespace filters even if its request has a namespace:
    rules:
      a: {match: {kinds: [ClusterRole], namespaces: [other]}, steps: [{default: {metadata: {labels: {a: b}}}}]}
    object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: view}}
    request: {namespace: shop}
    want: {/metadata/labels: {a: b}}
