# Requests to ephemeralcontainers, binding and status.
objects:
  - &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec:
      containers: [{name: app, image: nginx}]
      volumes: [{name: certs, emptyDir: {}}]
      ephemeralContainers: [{name: first, image: busybox}, {name: second, image: busybox, targetContainerName: app}]
  - &withFirst {/spec/ephemeralContainers/1: null}
  - &debug {subResource: ephemeralcontainers}
  - &binding {apiVersion: v1, kind: Binding, metadata: {name: web}, target: {kind: Node, name: one}}
  - &bind {subResource: binding, namespace: shop}
  - &node {apiVersion: v1, kind: Node, metadata: {name: one}, status: {capacity: {cpu: "2"}}}
  - &status {subResource: status}
  - &label [{set: {metadata: {labels: {a: b}}}}]
  - &mirror
    match: {kinds: [Workloads, Pod], operations: [CREATE]}
    steps:
      - {target: Pod, set: {metadata: {labels: {mirrored: "true"}}, spec: {hostname: {$cel: "oldObject == null ? 'new' : string(1 / 0)"}}}}
      - {target: Containers, containers: {types: [App, Ephemeral]}, set: {image: {$cel: "images.withRegistry(self.image, 'm.example')"}}}
  - &everything
    match: {kinds: [Pod]}
    steps:
      - target: Containers
        containers: {types: [Ephemeral]}
        set:
          securityContext: {runAsNonRoot: true}
          resources: {limits: {memory: 1Gi}}
          ports: [{containerPort: 80}]
          lifecycle: {postStart: {exec: {command: [x]}}}
          targetContainerName: other

cases:
  only the container that is being added changes, whatever the rule's operations:
    rules: {mirror: *mirror, other: {match: {kinds: [Pod]}, steps: *label}}
    object: *pod
    stored: *withFirst
    request: *debug
    want: {/spec/ephemeralContainers/1/image: m.example/library/busybox}
    trace:
      - mirror applied spec.ephemeralContainers[name=second].image
      - other skipped the request is for the subresource ephemeralcontainers

  an ordinary update leaves ephemeral containers alone:
    rules: {all: *everything}
    object: *pod
    stored: {/metadata/labels: {a: b}}

  the fields that an ephemeral container cannot have are held:
    rules: {all: *everything}
    object: *pod
    stored: *withFirst
    request: *debug
    want: {/spec/ephemeralContainers/1/securityContext: {runAsNonRoot: true}}

  an expression for such a field is not evaluated:
    rules:
      limit:
        match: {kinds: [Pod]}
        steps:
          - target: Containers
            containers: {types: [App, Ephemeral]}
            set: {tty: true, resources: {limits: {memory: {$cel: self.resources.requests.memory}}}}
    object: *pod
    stored: *withFirst
    request: *debug
    want: {/spec/ephemeralContainers/1/tty: true}

  a rule that is only for them cannot fail a new Pod:
    rules:
      debug:
        onError: Deny
        match: {kinds: [Workloads, Pod], when: size(pod.spec.ephemeralContainers) > 0}
        steps: [{target: Containers, containers: {types: [Ephemeral]}, set: {tty: true}}]
    object: *pod
    with: {/spec/ephemeralContainers: null}
    trace:
      - debug skipped the request is not for the subresource ephemeralcontainers

  metadata that the API server will discard switches no rule off:
    rules:
      tty:
        match: {kinds: [Pod], objectSelector: {matchLabels: {app: web}}, when: "!has(pod.spec.hostname)"}
        steps: [{target: Containers, containers: {types: [Ephemeral]}, set: {tty: true}}]
    object: *pod
    with:
      /metadata/labels: {kubegraft.io/ignore: "true"}
      /metadata/annotations: {kubernetes.io/config.mirror: x}
      /metadata/deletionTimestamp: "2026-01-01T00:00:00Z"
      /spec/hostname: other
    stored: {/spec/ephemeralContainers/1: null, /metadata/labels: {app: web}}
    request: *debug
    want: {/spec/ephemeralContainers/1/tty: true}

  a Pod that is stored with the opt-out label is left alone:
    rules: {mirror: *mirror}
    object: *pod
    stored: {/spec/ephemeralContainers/1: null, /metadata/labels: {kubegraft.io/ignore: "true"}}
    request: *debug

  a mount of a volume that the Pod lacks is held, and the rest applies:
    rules:
      harden:
        onError: Deny
        match: {kinds: [Pod]}
        steps:
          - {target: Pod, default: {spec: {volumes: [{name: tmp, emptyDir: {}}]}}}
          - {target: Containers, containers: {types: [App, Ephemeral]}, set: {tty: true, volumeMounts: [{name: tmp, mountPath: /tmp}]}}
    object: *pod
    stored: *withFirst
    request: *debug
    want: {/spec/ephemeralContainers/1/tty: true}

  it is not removed:
    rules:
      drop: {match: {kinds: [Pod]}, steps: [{target: Containers, containers: {types: [Ephemeral]}, remove: [.]}]}
    object: *pod
    stored: *withFirst
    request: *debug

  nor renamed:
    rules:
      rename: {match: {kinds: [Pod]}, steps: [{target: Containers, containers: {types: [Ephemeral], names: [second]}, set: {name: third}}]}
    object: *pod
    stored: *withFirst
    request: *debug

  it gets only the mounts that can work:
    rules:
      mounts:
        match: {kinds: [Pod]}
        steps:
          - target: Containers
            containers: {types: [App, Ephemeral]}
            default: {volumeMounts: [{name: certs, mountPath: /certs}, {name: absent, mountPath: /absent}]}
          - target: Containers
            containers: {types: [App, Ephemeral]}
            set: {volumeMounts: [{name: certs, mountPath: /ca.crt, subPath: ca.crt}]}
    object: *pod
    stored: *withFirst
    request: *debug
    want: {/spec/ephemeralContainers/1/volumeMounts: [{name: certs, mountPath: /certs}]}

  it is checked as any container is:
    rules:
      default: {match: {kinds: [Pod]}, steps: [{target: Containers, containers: {types: [Ephemeral]}, default: {securityContext: {allowPrivilegeEscalation: false}}}]}
      set: {match: {kinds: [Pod]}, steps: [{target: Containers, containers: {types: [Ephemeral]}, set: {securityContext: {runAsNonRoot: true}}}]}
    object: *pod
    with: {/spec/ephemeralContainers/1/securityContext: {privileged: true, runAsUser: 0}}
    stored: *withFirst
    request: *debug
    says: '^kubegraft: rule "set" failed: .*does not start user 0'

  a step for it alone can read its target:
    rules:
      target:
        match: {kinds: [Workloads, Pod]}
        steps: [{target: Containers, containers: {types: [Ephemeral]}, set: {env: [{name: A, value: $(B)}, {name: B, value: {$cel: self.targetContainerName}}]}}]
    object: *pod
    stored: *withFirst
    request: *debug
    want: {/spec/ephemeralContainers/1/env: [{name: B, value: app}, {name: A, value: $(B)}]}

  the record in a Pod is left as it is:
    rules: {mirror: *mirror}
    object: *pod
    with:
      /metadata/labels: {gone: "true"}
      /metadata/annotations: {kubegraft.io/edits: '{"version":1,"kind":"Pod","rules":[{"name":"gone","edits":[{"path":"metadata.labels.gone","value":"true"}]}]}'}
    stored: *withFirst
    request: *debug
    want: {/spec/ephemeralContainers/1/image: m.example/library/busybox}

  a binding gets what its node has, but for what would harm the Pod:
    rules:
      pod: {match: {kinds: [Pod]}, steps: *label}
      node:
        match: {kinds: [Pod], subresources: [binding], names: [web]}
        variables: [{name: node, lookup: {kind: Node, name: {$cel: object.target.name}}}]
        steps: [{set: {metadata: {annotations: {$cel: variables.node.metadata.annotations}}}}]
    objects:
      - apiVersion: v1
        kind: Node
        metadata: {name: one, annotations: {zone: a, kubegraft.io/edits: "{}", kubernetes.io/config.mirror: x,
          seccomp.security.alpha.kubernetes.io/pod: x, scheduler.alpha.kubernetes.io/tolerations: x}}
    object: *binding
    request: *bind
    want: {/metadata/annotations: {zone: a}}

  a binding's default keeps what the Pod has, and its set does not:
    rules:
      bind:
        match: {kinds: [Pod], subresources: [binding], objectSelector: {matchLabels: {app: web}}}
        steps:
          - default: {metadata: {labels: {app: other}, annotations: {team: theirs, rack: "1"}}}
          - set: {metadata: {annotations: {zone: a}}}
    objects: [{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop, labels: {app: web}, annotations: {team: mine, zone: b}}}]
    object: *binding
    request: *bind
    want: {/metadata/annotations: {rack: "1", zone: a}}

  a binding does not take a Pod from its controller:
    rules:
      bind: {match: {kinds: [Pod], subresources: [binding]}, steps: [{set: {metadata: {labels: {app: other, zone: a, spot: "yes"}}}}]}
    objects:
      - apiVersion: v1
        kind: Pod
        metadata:
          name: web
          namespace: shop
          labels: {app: web}
          ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: "1", controller: true}]
    ownerSelector: {matchExpressions: [{key: spot, operator: DoesNotExist}]}
    object: *binding
    request: *bind
    want: {/metadata/labels: {zone: a}}
    says: "did not change metadata.labels.app, metadata.labels.spot: the controller's selector"

  a binding of a Pod that opts out is left alone:
    rules:
      bind: {match: {kinds: [Pod], subresources: [binding]}, steps: *label}
    objects: [{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop, labels: {kubegraft.io/ignore: "true"}}}]
    object: *binding
    request: *bind

  a rule can remove what the scheduler put in a binding:
    rules:
      bind: {match: {kinds: [Pod], subresources: [binding]}, steps: [{remove: [metadata.annotations.score]}]}
    object: *binding
    with: {/metadata/annotations: {score: "1", kept: "2"}}
    request: *bind
    want: {/metadata/annotations/score: null}

  a rule for a subresource leaves the object itself alone:
    rules:
      bind: {match: {kinds: [Pod], subresources: [binding]}, steps: *label}
      status: {match: {kinds: [Pod], subresources: [status]}, steps: [{set: {status: {message: a}}}]}
    object: *pod
    trace:
      - bind skipped the request is not for the subresource binding
      - status skipped the request is not for the subresource status

  only status changes there:
    rules:
      dongle:
        match: {kinds: [Node], subresources: [status]}
        steps:
          - set: {status: {capacity: {example.com/dongle: 4}}}
          - set: {$cel: "{'spec': {'unschedulable': true}}"}
    object: *node
    stored: {}
    request: *status
    want: {/status/capacity/example.com~1dongle: 4}

  a status that would be refused fails its rule:
    rules:
      half: {match: {kinds: [Node], subresources: [status]}, steps: [{set: {status: {capacity: {example.com/dongle: 500m}}}}]}
    object: *node
    stored: {}
    request: *status
    says: must be a whole number

  a counter is not put back to the stored value:
    rules:
      count: {match: {kinds: [Deployment], subresources: [status]}, steps: [{set: {status: {$cel: "{'replicas': 1}"}}}]}
    object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, status: {replicas: 3, readyReplicas: 3}}
    stored: {/status: {replicas: 1}}
    request: *status

  a custom kind's status is checked against its CRD:
    crd:
      spec:
        group: example.com
        names: {kind: Widget, plural: widgets}
        scope: Namespaced
        versions:
          - name: v1
            served: true
            subresources: {status: {}}
            schema:
              openAPIV3Schema:
                type: object
                properties:
                  status: {type: object, properties: {owner: {type: string}, code: {type: string, maxLength: 2}}}
    rules:
      code: {match: {kinds: [example.com/Widget], subresources: [status]}, steps: [{set: {status: {code: {$cel: object.metadata.name}}}}]}
      owner: {match: {kinds: [example.com/Widget], subresources: [status]}, steps: [{set: {status: {owner: me}}}]}
    object: {apiVersion: example.com/v1, kind: Widget, metadata: {name: long}}
    stored: {}
    request: *status
    want: {/status: {owner: me}}
    says: 'rule "code" failed: status.code'

  what can never work is refused at load:
    rules:
      a: {match: {kinds: [Deployment], subresources: [binding]}, steps: *label}
      b: {match: {kinds: [Pod], subresources: [binding], operations: [UPDATE], os: linux}, steps: *label}
      c: {match: {kinds: [Pod], subresources: [binding]}, steps: [{set: {target: {name: other}}}]}
      d: {match: {kinds: [Pod], subresources: [binding]}, steps: [{target: Pod, set: {spec: {hostname: a}}}]}
      e: {match: {kinds: [Pod], subresources: [status]}, steps: *label}
      f: {match: {kinds: [Deployment], subresources: [status]}, steps: [{remove: [status.replicas]}]}
      g: {match: {kinds: [ConfigMap], subresources: [status]}, steps: *label}
      h: {match: {kinds: [Pod], subresources: [binding, status]}, steps: *label}
      i: {match: {kinds: [Pod], subresources: [scale]}, steps: *label}
      j: {match: {kinds: [Workloads]}, steps: [{target: Containers, containers: {types: [Ephemeral]}, set: {tty: true}}]}
      k: {match: {kinds: [Job], subresources: [status]}, steps: [{remove: [status.conditions]}]}
      l: {match: {kinds: [Binding]}, steps: *label}
      m: {match: {kinds: [Pod], subresources: [ephemeralcontainers]}, steps: *label}
      o: {match: {kinds: [kubegraft.io/Mutation], subresources: [status]}, steps: [{remove: [status.conditions]}]}
      p: {match: {kinds: [CronJob], subresources: [status]}, steps: [{remove: [status.active]}]}
    refused:
      - "write kinds: [Pod] and subresources: [binding]"
      - put Ephemeral in containers.types
      - 'rule "o": spec.steps[0].remove[0]: nothing in this kind''s status is safe to edit'
      - 'rule "p": spec.steps[0].remove[0]: nothing in this kind''s status is safe to edit'
      - only a Pod has a binding
      - a binding is only ever written by CREATE
      - a Binding does not have its Pod's operating system
      - "set.target: in a Binding, a rule can change only labels"
      - Binding has no pod
      - "set.metadata: a rule for this kind's status subresource can change only status.conditions, status.message, status.reason"
      - "remove[0]: a rule for this kind's status subresource can change only status.conditions"
      - ConfigMap has no status subresource
      - no step fits both
      - want one of binding, status
      - only a Pod has ephemeral containers
      - so no rule can change it
