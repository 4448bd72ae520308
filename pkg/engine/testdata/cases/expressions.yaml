# What expressions can read and write, and how they fail.
objects:
  - &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: web, labels: {app: web}}
    spec:
      containers: [{name: app, image: "nginx:1.27"}]
  - &knative
    apiVersion: serving.knative.dev/v1
    kind: Service
    metadata: {name: hello}
    spec: {template: {spec: {containers: [{image: x}]}}}
  - &hook {postStart: {exec: {command: [/bin/sh, -c, "/bin/echo 'options single-request-reopen' >> /etc/resolv.conf || true"]}}}

cases:
  pod is the same whatever the kind:
    rules:
      count: {match: {kinds: [Workloads, Pod]}, steps: [{set: {metadata: {annotations: {count: {$cel: size(pod.spec.containers)}}}}}]}
    object: {apiVersion: batch/v1, kind: CronJob, metadata: {name: a}, spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: a}]}}}}}}
    want: {/metadata/annotations: {count: "1"}}

  a computed map merges like a literal:
    rules:
      copy: {match: {kinds: [Pod]}, steps: [{default: {metadata: {labels: {$cel: namespaceObject.metadata.labels}}}}]}
    namespace: {labels: {app: other, team: shop}}
    object: *pod
    want: {/metadata/labels/team: shop}

  a computed list merges by identity:
    rules:
      env: {match: {kinds: [Pod]}, steps: [{target: Containers, set: {env: {$cel: "['A', 'B', 'B'].map(n, {'name': n, 'value': self.name})"}}}]}
    object: *pod
    with: {/spec/containers/0/env: [{name: C, value: c}, {name: A, value: a}]}
    want: {/spec/containers/0/env: [{name: C, value: c}, {name: A, value: app}, {name: B, value: app}]}

  an empty optional writes nothing, not even parents:
    rules:
      team:
        match: {kinds: [Pod]}
        steps:
          - set:
              metadata: {annotations: {team: {$cel: "object.metadata.labels.?team"}}}
              spec: {imagePullSecrets: [{name: {$cel: "object.metadata.labels.?team"}}], dnsConfig: {searches: [{$cel: optional.none()}]}}
    object: *pod

  a default that would not be written is not evaluated:
    rules:
      lazy:
        match: {kinds: [Pod]}
        steps: [{target: Containers, default: {image: {$cel: self.workingDir}, env: [{name: A, value: {$cel: self.workingDir}}]}}]
    object: *pod
    with: {/spec/containers/0/env: [{name: A}]}

  a step sees what the one before did, and the stored object:
    rules:
      chain:
        match: {kinds: [Pod]}
        steps:
          - default: {metadata: {labels: {first: {$cel: "oldObject == null ? 'new' : oldObject.metadata.labels.app"}}}}
          - set: {metadata: {labels: {second: {$cel: object.metadata.labels.first}}}}
    object: *pod
    stored: {/metadata/labels/app: old}
    want: {/metadata/labels/first: old, /metadata/labels/second: old}

  text from an object is never evaluated:
    rules:
      copy: {match: {kinds: [example.com/Widget]}, steps: [{set: {spec: {copy: {$cel: object.spec.source}}}}]}
    object: {apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: {source: {a: {$cel: "1 + 1"}, b: "${request.name}", big: 9007199254740993}}}
    want: {/spec/copy: {a: {$cel: "1 + 1"}, b: "${request.name}", big: 9007199254740993}}

  maps compare by content, types have names, and null is absent:
    rules:
      same:
        match: {kinds: [Pod], when: "object.metadata.labels == {'app': 'web'} && {'app': 'web'} == object.metadata.labels && type(object.kind) == string && !has(object.spec.dnsConfig)"}
        steps: [{set: {spec: {hostname: same}}}]
    object: {apiVersion: v1, kind: Pod, metadata: {labels: {app: web}}, spec: {dnsConfig: null}}
    want: {/spec/hostname: same}

  a result of the wrong type fails the rule:
    rules:
      user: {match: {kinds: [Pod]}, steps: [{set: {spec: {securityContext: {$cel: "{'runAsUser': object.metadata.name}"}}}}]}
    object: *pod
    says: 'user.*spec.securityContext.runAsUser: want an integer, got "web"'

  a result that the API server would refuse fails the rule:
    rules:
      label: {match: {kinds: [Pod]}, steps: [{set: {metadata: {labels: {image: {$cel: "pod.spec.containers[0].image"}}}}}]}
      limit: {match: {kinds: [Pod]}, steps: [{target: Containers, set: {resources: {limits: {cpu: {$cel: "'1e-999999999'"}}}}}]}
    object: *pod
    says: not a label value.*containers\[name=app\].resources.limits.cpu.*not a quantity

  an expensive expression is stopped and named:
    rules:
      slow:
        match:
          kinds: [Pod]
          when: "['xxxxxxxxxx'].map(s, s.replace('x', s)).map(s, s.replace('x', s)).all(s, !s.contains(s + s))"
        steps: [{set: {spec: {hostname: slow}}}]
      then-quick: {match: {kinds: [Pod], when: "true"}, steps: [{set: {spec: {subdomain: quick}}}]}
    object: *pod
    want: {/spec/subdomain: quick}
    says: '"slow" failed: over the CEL cost limit of 1000000, in `'

  each goes through nested lists and rewrites scalars:
    rules:
      domain: {match: {kinds: [Ingress]}, steps: [{each: "spec.tls[*].hosts", set: {$cel: "self.replace('.old', '.new')"}}]}
    object: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: a}, spec: {tls: [{hosts: [a.old, b.kept]}, {}, {hosts: [c.old]}]}}
    want: {/spec/tls/0/hosts/0: a.new, /spec/tls/2/hosts/0: c.new}
    maxOps: 2

  items and containers can be dropped by condition:
    rules:
      drop:
        match: {kinds: [Pod]}
        steps:
          - {each: spec.volumes, when: has(self.hostPath), remove: ["."]}
          - {target: Containers, containers: {types: [Sidecar]}, remove: ["."]}
    object: *pod
    with:
      /spec/volumes: [{name: a, hostPath: {path: /}}, {name: b, emptyDir: {}}, {name: c, hostPath: {path: /}}]
      /spec/initContainers: [{name: logs, restartPolicy: Always}, {name: migrate}]
    want: {/spec/volumes: [{name: b, emptyDir: {}}], /spec/initContainers: [{name: migrate}]}

  the hook skips containers that another rule makes non-root:
    presets: [resolv-conf-poststart, run-as-non-root]
    object: *pod
    with: {/spec/containers: [{name: app}, {name: root, securityContext: {runAsNonRoot: false}}]}
    want: {/spec/securityContext: {runAsNonRoot: true}, /spec/containers/1/lifecycle: *hook}

  a container that overrides the pod's user gets the hook:
    presets: [resolv-conf-poststart]
    object: *pod
    with: {/spec/securityContext: {runAsUser: 1000}, /spec/containers: [{name: app}, {name: root, securityContext: {runAsUser: 0}}]}
    want: {/spec/containers/1/lifecycle: *hook}

  the Knative preset leaves out a maximum below the user's minimum:
    presets: [knative-autoscaling]
    object: *knative
    with: {/spec/template/metadata/annotations: {autoscaling.knative.dev/minScale: "11"}}

  the Knative preset leaves out a maximum below the activation scale:
    presets: [knative-autoscaling]
    object: *knative
    with: {/spec/template/metadata/annotations: {autoscaling.knative.dev/activation-scale: "20"}}
    want: {/spec/template/metadata/annotations/autoscaling.knative.dev~1min-scale: "1"}

  the Knative preset takes a minimum of ten:
    presets: [knative-autoscaling]
    object: *knative
    with: {/spec/template/metadata/annotations: {autoscaling.knative.dev/min-scale: "10", autoscaling.knative.dev/minScale: "20"}}
    want: {/spec/template/metadata/annotations/autoscaling.knative.dev~1max-scale: "10"}

  a traffic-only update makes no new revision:
    presets: [knative-autoscaling]
    object: *knative
    with: {/spec/traffic: [{percent: 100}]}
    stored: {}

  an item whose subject is an empty optional is left out:
    rules:
      team:
        match: {kinds: [Pod]}
        steps:
          - default: {spec: {tolerations: [{key: {$cel: "object.metadata.labels.?team"}, operator: Exists}]}}
          - {target: Containers, default: {envFrom: [{secretRef: {name: {$cel: "object.metadata.labels.?team"}, optional: true}}]}}
    object: *pod

  quantity reads one that is written as a number:
    rules:
      cap:
        match: {kinds: [Pod]}
        steps:
          - target: Containers
            when: isQuantity(self.resources.limits.cpu) && quantity(self.resources.limits.cpu).isGreaterThan(quantity('1'))
            set: {resources: {limits: {cpu: 1}}}
    object: *pod
    with:
      /spec/containers:
        - {name: a, resources: {limits: {cpu: 2}}}
        - {name: b, resources: {limits: {cpu: 0.5}}}
        - {name: c, resources: {limits: {cpu: 1500m}}}
    want: {/spec/containers/0/resources/limits/cpu: 1, /spec/containers/2/resources/limits/cpu: 1}

  an unsigned integer keeps every digit:
    rules:
      copy: {match: {kinds: [example.com/Widget]}, steps: [{set: {spec: {copy: {$cel: object.spec.seed}}}}]}
    object: {apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: {seed: 18446744073709551615}}
    want: {/spec/copy: 18446744073709551615}

  a computed key that the API server would refuse fails the rule:
    rules:
      annotation: {match: {kinds: [Pod]}, steps: [{set: {metadata: {annotations: {$cel: "{pod.spec.containers[0].image: 'a'}"}}}}]}
      capitals: {match: {kinds: [Pod]}, steps: [{set: {metadata: {annotations: {$cel: "{'A.io/b': 'c'}"}}}}]}
      label: {match: {kinds: [Pod]}, steps: [{set: {metadata: {labels: {$cel: "{'A.io/b': 'c'}"}}}}]}
    object: *pod
    want: {/metadata/annotations: {A.io/b: c}}
    says: '"annotation" failed.*"nginx:1.27" is not a valid key.*"label" failed.*"A.io/b" is not a valid key'

  a computed map cannot move an object to another namespace:
    rules:
      move: {match: {kinds: [Pod]}, steps: [{set: {metadata: {$cel: "dyn({'namespace': 'other'})"}}}]}
    object: *pod
    with: {/metadata/namespace: shop}
    says: '"move" failed.*metadata.namespace: the API server refuses'

  a Pod's lists of containers have one type, though each has defaults of its own:
    rules:
      count:
        match: {kinds: [Pod]}
        steps: [{set: {metadata: {labels: {containers: {$cel: "(object.spec.initContainers + pod.spec.containers).size()"}}}}}]
    object: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {initContainers: [{name: a, image: x}], containers: [{name: b, image: x}]}}
    want: {/metadata/labels: {containers: "2"}}
