# The guards, leaf by leaf.
objects:
  - &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec:
      containers: [{name: app, image: "nginx:1"}]
  - &deployment
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers: [{name: app, image: "nginx:1"}]
  - &mirror
    mirror: {match: {kinds: [Pod]}, steps: [{target: Containers, set: {image: {$cel: "images.withRegistry(self.image, 'mirror.example')"}}}]}
  - &rename {match: {kinds: [Workloads]}, onError: Deny, steps: [{target: Pod, set: {metadata: {labels: {app: other}}}}]}

cases:
  the trace names each held edit and its guard:
    rules:
      both: {match: {kinds: [Pod]}, steps: [{set: {metadata: {labels: {a: b}}, spec: {hostname: a}}}]}
      held: {match: {kinds: [Pod]}, steps: [{target: Containers, default: {env: [{name: A, value: a}]}}]}
    object: *pod
    stored: {}
    want: {/metadata/labels: {a: b}}
    trace: ["both applied metadata.labels frozen:spec.hostname", "held guarded frozen:spec.containers[name=app].env"]

  a rule that changes a toleration's identity is told that the stored one stays:
    rules:
      effect: {match: {kinds: [Pod]}, steps: [{each: "spec.tolerations[*]", set: {effect: NoSchedule}}]}
      label: {match: {kinds: [Pod]}, steps: [{set: {metadata: {labels: {a: b}}}}]}
    object: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: x}], tolerations: [{key: a, effect: NoExecute}]}}
    stored: {}
    want: {/metadata/labels: {a: b}, /spec/tolerations: [{key: a, effect: NoSchedule}, {key: a, effect: NoExecute}]}
    trace:
      - effect applied spec.tolerations[key=a,effect=NoSchedule].effect frozen:spec.tolerations[key=a,effect=NoExecute]
      - label applied metadata.labels

  a Pod can gain a toleration, lose a gate and get a shorter deadline:
    rules:
      allowed:
        match: {kinds: [Pod]}
        steps:
          - set: {spec: {activeDeadlineSeconds: 60, tolerations: [{key: a, effect: NoExecute, tolerationSeconds: 5}, {key: b}]}}
          - remove: ["spec.schedulingGates[name=a]"]
    object: &running
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {activeDeadlineSeconds: 90, tolerations: [{key: a, effect: NoExecute}], schedulingGates: [{name: a}, {name: b}], containers: [{name: app}]}
    stored: {}
    want: {/spec/activeDeadlineSeconds: 60, /spec/tolerations: [{key: a, effect: NoExecute, tolerationSeconds: 5}, {key: b}], /spec/schedulingGates: [{name: b}]}

  a Pod cannot lose a toleration, gain a gate or get a longer deadline:
    rules:
      refused:
        match: {kinds: [Pod]}
        steps: [{set: {spec: {activeDeadlineSeconds: 120, schedulingGates: [{name: c}]}}}, {remove: [spec.tolerations]}]
    object: *running
    stored: {}

  a Pod's AppArmor annotations are frozen:
    rules:
      armor: {match: {kinds: [Pod]}, steps: [{set: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined, a: b}}}}]}
    object: *pod
    stored: {}
    want: {/metadata/annotations: {a: b}}

  an image that the request changes is mirrored:
    rules: *mirror
    object: *pod
    with: {/spec/containers/0/image: "nginx:2"}
    stored: {}
    want: {/spec/containers/0/image: "mirror.example/library/nginx:2"}

  an item that is stored with another value is not half added:
    rules:
      tz: {match: {kinds: [Pod]}, steps: [{target: Containers, default: {env: [{name: TZ, value: UTC}]}}]}
    object: *pod
    stored: {/spec/containers/0/env: [{name: TZ, value: CET}]}

  a removal is repeated only if the stored object has it:
    rules:
      drop: {match: {kinds: [Pod]}, steps: [{remove: ["spec.volumes[*]"]}]}
    object: *pod
    with: {/spec/volumes: [{name: gone}, {name: stays}]}
    stored: {/spec/volumes: [{name: stays}]}
    want: {/spec/volumes: [{name: stays}]}

  a frozen list without an identity is one value:
    rules:
      args: {match: {kinds: [Pod]}, steps: [{target: Containers, set: {args: [a, b]}}]}
    object: *pod
    with: {/spec/containers/0/args: [c, d]}
    stored: {/spec/containers/0/args: [a, d]}

  a sidecar that the API server has defaulted still counts as stored:
    presets: [run-as-non-root]
    rules:
      logs: {match: {kinds: [Deployment]}, steps: [{target: Pod, default: {spec: {containers: [{name: logs, image: l, resources: {limits: {cpu: 0.5}}}]}}}]}
    object: *deployment
    stored:
      /spec/template/spec/containers:
        - {name: app, image: "nginx:1"}
        - {name: logs, image: l, resources: {limits: {cpu: 500m}}, imagePullPolicy: Always, terminationMessagePolicy: File}
    want: {/spec/template/spec/containers: [{name: app, image: "nginx:1"}, {name: logs, image: l, resources: {limits: {cpu: 0.5}}}]}

  an immutable ConfigMap keeps its data:
    rules: &data
      data: {match: {kinds: [ConfigMap]}, steps: [{default: {data: {a: b}}}]}
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, immutable: true}
    stored: {}

  a ConfigMap that only now becomes immutable can change:
    rules: *data
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
    with: {/immutable: true}
    stored: {}
    want: {/data: {a: b}}

  an owned workload's own metadata can change:
    rules:
      both: {match: {kinds: [Deployment]}, steps: [{set: {metadata: {labels: {a: b}}, spec: {template: {spec: {hostname: a}}}}}]}
    object: *deployment
    with: {/metadata/ownerReferences: [{uid: "1", controller: true}]}
    want: {/metadata/labels: {a: b}}
    trace: ["both applied metadata.labels owned:spec.template.spec.hostname"]

  an audit does not report what a guard would hold:
    rules:
      trial: {mode: Audit, match: {kinds: [Deployment]}, steps: [{target: Pod, set: {spec: {hostname: a}}}]}
    object: *deployment
    stored: {}

  only the rule that parts labels from the selector fails:
    rules:
      a: {match: {kinds: [Workloads]}, steps: [{target: Pod, set: {metadata: {labels: {a: b}}}}]}
      b: {match: {kinds: [Deployment]}, steps: [{set: {spec: {template: {metadata: {labels: {app: other}}}}}}]}
      c: {match: {kinds: [Workloads]}, steps: [{target: Pod, set: {metadata: {labels: {c: d}}}}]}
    object: *deployment
    want: {/spec/template/metadata/labels/a: b, /spec/template/metadata/labels/c: d}
    says: '^kubegraft: rule "b" failed: spec.template.metadata.labels: [^"]*spec.selector$'

  a selector and its labels can change together on CREATE:
    rules: &together
      both: {match: {kinds: [Deployment]}, steps: [{set: {spec: {selector: {matchLabels: {app: b}}, template: {metadata: {labels: {app: b}}}}}}]}
    object: *deployment
    want: {/spec/selector/matchLabels/app: b, /spec/template/metadata/labels/app: b}

  but on UPDATE the label is held with the frozen selector:
    rules: *together
    object: *deployment
    with: {/spec/template/spec/hostname: new}
    stored: {}
    trace: ["both guarded frozen:spec.selector.matchLabels.app dependent:spec.template.metadata.labels.app"]

  a ReplicationController's selector is a plain map:
    rules: {rename: *rename}
    object: *deployment
    with: {/apiVersion: v1, /kind: ReplicationController, /spec/selector: {app: web}}
    denied: true
    says: rename.*selector

  a held edit cannot fail the selector check, so scaling works:
    rules: {rename: *rename}
    object: *deployment
    with: {/spec/replicas: 3}
    stored: {}

  a replacement that omits the deletion timestamp is left alone:
    rules:
      hold: {match: {kinds: [Pod]}, steps: [{default: {metadata: {finalizers: [example.com/hold]}}}]}
      strict: {onError: Deny, match: {kinds: [Pod], when: "object.spec.hostname == ''"}, steps: [{remove: [spec.hostname]}]}
    object: *pod
    stored: {/metadata/deletionTimestamp: "2026-01-01T00:00:00Z"}

  a stored edit is restored even where the API server has a default:
    rules:
      pull: {match: {kinds: [Deployment]}, steps: [{target: Containers, set: {imagePullPolicy: Always, tty: true}}]}
    object: *deployment
    stored: &always {/spec/template/spec/containers/0/imagePullPolicy: Always}
    want: *always

  items are restored in the order that they are stored:
    rules:
      a: {match: {kinds: [Deployment]}, steps: [{target: Containers, default: {env: [{name: A}, {name: NEW}]}}]}
      b: {match: {kinds: [Deployment]}, steps: [{target: Containers, default: {env: [{name: B}]}}]}
    object: *deployment
    with: {/spec/template/spec/containers/0/env: [{name: OWN}]}
    stored: &byAge {/spec/template/spec/containers/0/env: [{name: OWN}, {name: B}, {name: A}]}
    want: *byAge

  but the request's own new order is a rollout:
    rules:
      a: {match: {kinds: [Deployment]}, steps: [{target: Containers, default: {env: [{name: A}, {name: NEW}]}}]}
    object: *deployment
    with: {/spec/template/spec/containers/0/env: [{name: TWO}, {name: ONE}]}
    stored: {/spec/template/spec/containers/0/env: [{name: ONE}, {name: TWO}, {name: A}]}
    want: {/spec/template/spec/containers/0/env: [{name: TWO}, {name: ONE}, {name: A}, {name: NEW}]}

  an older rule's edit is restored although a newer rule overwrites or removes it:
    rules: &generations
      a-old: {match: {kinds: [Workloads]}, steps: [{target: Pod, default: {spec: {hostname: old, subdomain: old}}}]}
      b-new: {match: {kinds: [Workloads]}, steps: [{target: Pod, set: {spec: {hostname: new}}}, {target: Pod, remove: [spec.subdomain]}]}
    object: *deployment
    stored: &old {/spec/template/spec/hostname: old, /spec/template/spec/subdomain: old}
    want: *old

  likewise in a frozen template:
    rules: *generations
    object: &job {apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {template: {spec: {containers: [{name: app}]}}}}
    stored: *old
    want: *old

  but not in an owned one:
    rules: *generations
    object: *job
    with: {/metadata/ownerReferences: [{uid: "1", controller: true}]}
    stored: *old

  nor where the newer rule fills the field first:
    rules:
      a-new: {match: {kinds: [Workloads]}, steps: [{target: Pod, default: {spec: {hostname: new}}}]}
      b-old: {match: {kinds: [Workloads]}, steps: [{target: Pod, default: {spec: {hostname: old}}}]}
    object: *deployment
    stored: {/spec/template/spec/hostname: old}
    want: {/spec/template/spec/hostname: new}

  nor in a rollout that the user starts:
    rules: *generations
    object: *deployment
    with: {/spec/template/spec/containers/0/image: "nginx:2"}
    stored: *old
    want: {/spec/template/spec/hostname: new}

  the API server's copy of serviceAccountName is no difference:
    presets: [run-as-non-root]
    rules:
      account: {match: {kinds: [Deployment]}, steps: [{target: Pod, set: {spec: {serviceAccountName: a}}}]}
    object: *deployment
    stored: {/spec/template/spec/serviceAccountName: a, /spec/template/spec/serviceAccount: a}
    want: {/spec/template/spec/serviceAccountName: a}
