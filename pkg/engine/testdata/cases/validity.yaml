# Which edit gives way when the result would not be valid.
objects:
  - &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec:
      containers: [{name: app, image: x}]
  - &deployment
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers: [{name: app, image: x}]
  - &limit {match: {kinds: [Pod]}, steps: [{target: Containers, default: {resources: {limits: {memory: 1Gi}}}}]}
  - &widget {apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: {min: 5}}
  - &widgetCRD
    spec:
      group: example.com
      names: {kind: Widget, plural: widgets}
      scope: Namespaced
      versions:
        - name: v1
          served: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: object
                  x-kubernetes-validations:
                    - {rule: "!has(self.max) || self.min <= self.max", message: min is above max}
                  properties:
                    min: {type: integer}
                    max: {type: integer, maximum: 100}
                    colour: {type: string}
                    zone: {type: string, x-kubernetes-validations: [{rule: self == oldSelf, message: cannot change}]}
                    tags: {type: object, additionalProperties: {type: string, maxLength: 3}}
                    store: {type: object, required: [size], properties: {size: {type: integer}, class: {type: string}}}
                    parts:
                      type: array
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [id]
                      items: {type: object, required: [id, shape], properties: {id: {type: string}, shape: {type: string}}}

cases:
  the trace says why a default stood back:
    rules: {limit: *limit}
    object: *pod
    with: {/spec/containers/0/resources: {requests: {memory: 2Gi}}}
    trace:
      - >-
        limit unchanged stood back:spec.containers[name=app].resources.limits.memory
        (spec.containers[name=app].resources.requests.memory: cannot be more than its limit)

  of two defaults that clash, the later stands back:
    rules:
      a: *limit
      b: {match: {kinds: [Pod]}, steps: [{target: Containers, default: {resources: {requests: {memory: 2Gi, cpu: "1"}}}}]}
    object: *pod
    want: {/spec/containers/0/resources: {limits: {memory: 1Gi}, requests: {cpu: "1"}}}

  a default stands back from a later set:
    rules:
      a: *limit
      b: {match: {kinds: [Pod]}, steps: [{target: Containers, set: {resources: {requests: {memory: 2Gi}}}}]}
    object: *pod
    want: {/spec/containers/0/resources: {requests: {memory: 2Gi}}}

  but comes back if that rule fails after all:
    rules:
      a: *limit
      b: {match: {kinds: [Pod]}, steps: [{target: Containers, set: {resources: {requests: {memory: 2Gi}}, volumeMounts: [{name: a, mountPath: /a}]}}]}
    object: *pod
    want: {/spec/containers/0/resources: {limits: {memory: 1Gi}}}
    says: '"b" failed: .*no volume'

  a rule does not see a default that stood back:
    presets: [run-as-non-root]
    rules:
      tell: {order: 1, match: {kinds: [Pod], when: "pod.spec.?securityContext.?runAsNonRoot.orValue(false)"}, steps: [{set: {metadata: {labels: {root: never}}}}]}
    object: *pod
    with: {/spec/containers/0/securityContext: {runAsUser: 0}}

  a mount stands back with its volume:
    rules:
      cache:
        match: {kinds: [Pod]}
        steps:
          - default: {spec: {volumes: [{name: {$cel: "'No_Name'"}, emptyDir: {}}], hostname: web}}
          - {target: Containers, default: {volumeMounts: [{name: No_Name, mountPath: /cache}]}}
    object: *pod
    want: {/spec/hostname: web}

  a sidecar does not stand back for what another rule sets in it:
    rules:
      a: {match: {kinds: [Pod]}, steps: [{default: {spec: {containers: [{name: agent, image: x}]}}}]}
      b: {match: {kinds: [Pod]}, steps: [{target: Containers, containers: {names: [agent]}, set: {volumeMounts: [{name: a, mountPath: /a}]}}]}
    object: *pod
    want: {/spec/containers: [{name: app, image: x}, {name: agent, image: x}]}
    says: '"b" failed'

  as many default requests are written as the pod has room for:
    rules:
      requests: {match: {kinds: [Pod]}, steps: [{target: Containers, default: {resources: {requests: {memory: 100Mi}}}}]}
    object: *pod
    with:
      /spec/resources: {requests: {memory: 250Mi}}
      /spec/containers: [{name: a, image: x}, {name: b, image: x}, {name: c, image: x, resources: {requests: {memory: 100Mi}}}]
    want: {/spec/containers/0/resources: {requests: {memory: 100Mi}}}

  a default stands back from one item of a list that has no identity:
    rules:
      keys:
        match: {kinds: [Pod]}
        steps: [{each: spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution, default: {matchLabelKeys: [a]}}]
    object: *pod
    with:
      /spec/affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a}, {topologyKey: a, labelSelector: {}}]
    want: {/spec/affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution/1/matchLabelKeys: [a]}

  an invalid result denies under Deny:
    rules:
      dns: {onError: Deny, match: {kinds: [Pod]}, steps: [{set: {spec: {dnsPolicy: None}}}]}
    object: *pod
    denied: true
    says: 'dns.*spec.dnsConfig.nameservers: is required'

  but not where a guard holds the edit anyway:
    rules:
      dns: {onError: Deny, match: {kinds: [Deployment]}, steps: [{target: Pod, set: {spec: {dnsPolicy: None}}}]}
    object: *deployment
    stored: {}
    with: {/spec/replicas: 3}

  one rule may supply what another's edit needs:
    rules:
      a: {match: {kinds: [Pod]}, steps: [{target: Containers, set: {volumeMounts: [{name: a, mountPath: /a}]}}]}
      b: {match: {kinds: [Pod]}, steps: [{default: {spec: {volumes: [{name: a, emptyDir: {}}]}}}]}
    object: *pod
    want: {/spec/containers/0/volumeMounts: [{name: a, mountPath: /a}], /spec/volumes: [{name: a, emptyDir: {}}]}

  a later step may supply what a new item lacks:
    rules:
      agent:
        match: {kinds: [Pod]}
        steps:
          - default: {spec: {containers: [{name: agent}]}}
          - {target: Containers, default: {image: z}}
    object: *pod
    want: {/spec/containers: [{name: app, image: x}, {name: agent, image: z}]}

  a stored template is put back even if it cannot work, since mending it would be a rollout:
    presets: [run-as-non-root]
    object: *deployment
    stored: {/spec/template/spec/securityContext: {runAsNonRoot: true, runAsUser: 0}}
    with: {/spec/template/spec/securityContext: {runAsUser: 0}}
    want: {/spec/template/spec/securityContext/runAsNonRoot: true}

  a removal is held with the frozen claim that was to take the volume's place:
    rules:
      claim:
        match: {kinds: [StatefulSet]}
        steps:
          - {target: Pod, remove: ["spec.volumes[name=data]"]}
          - default: {spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}
    object: *deployment
    stored: {/kind: StatefulSet}
    with:
      /kind: StatefulSet
      /spec/template/spec: {volumes: [{name: data, emptyDir: {}}], containers: [{name: app, image: z, volumeMounts: [{name: data, mountPath: /a}]}]}
    trace: ["claim guarded frozen:spec.volumeClaimTemplates dependent:spec.template.spec.volumes[name=data]"]

  Audit mode leaves out a default that would stand back, and tells of a failure:
    rules:
      a: {mode: Audit, match: {kinds: [Pod]}, steps: [{target: Containers, default: {resources: {limits: {memory: 1Gi, cpu: "1"}}}}]}
      b: {mode: Audit, match: {kinds: [Pod]}, steps: [{set: {spec: {dnsPolicy: None}}}]}
    object: *pod
    with: {/spec/containers/0/resources: {requests: {memory: 2Gi}}}
    says: 'would change spec.containers\[name=app\].resources.limits.cpu kubegraft: rule "b" failed: spec.dnsConfig'

  what an edit entails counts as its rule's:
    rules:
      a: {match: {kinds: [Pod]}, steps: [{default: {spec: {priorityClassName: low}}}]}
      b: {match: {kinds: [Pod]}, steps: [{set: {spec: {hostname: web}}}]}
    object: *pod
    with: {/spec/priority: 0}
    want: {/spec/priorityClassName: low, /spec/priority: null, /spec/hostname: web}
    trace: [a applied spec.priorityClassName spec.priority, b applied spec.hostname]

  a priority stays if two rules bring its class back to where it was:
    rules:
      a: {match: {kinds: [Pod]}, steps: [{set: {spec: {priorityClassName: low}}}]}
      b: {match: {kinds: [Pod]}, steps: [{set: {spec: {priorityClassName: high}}}]}
    object: *pod
    with: {/spec/priority: 10, /spec/priorityClassName: high}

  a new variable waits for the one that it refers to:
    rules:
      url: {match: {kinds: [Pod]}, steps: [{target: Containers, position: First, default: {env: [{name: URL, value: "$(HOST):$$(B)"}, {name: TZ, value: UTC}]}}]}
    object: *pod
    with: {/spec/containers/0/env: [{name: HOST, value: db}, {name: B, value: b}]}
    want: {/spec/containers/0/env: [{name: TZ, value: UTC}, {name: HOST, value: db}, {name: URL, value: "$(HOST):$$(B)"}, {name: B, value: b}]}

  the variables that were sent keep their order, so a reference forward fails:
    rules:
      url: {match: {kinds: [Pod]}, steps: [{target: Containers, set: {env: [{name: URL, value: $(HOST)}]}}]}
    object: *pod
    with: {/spec/containers/0/env: [{name: URL, value: a}, {name: HOST, value: db}]}
    says: refers to HOST, which comes later

  a default stands back from a CRD's rule, and only in the leaf that breaks it:
    crd: *widgetCRD
    rules:
      bounds: {match: {kinds: [example.com/Widget]}, steps: [{default: {spec: {max: 3, colour: red, store: {class: fast}}}}]}
    object: *widget
    want: {/spec/colour: red}

  a set that breaks a CRD's schema fails, with the field:
    crd: *widgetCRD
    rules:
      tags: {match: {kinds: [example.com/Widget]}, steps: [{set: {spec: {tags: {a.io/b: {$cel: "'long'"}}}}}]}
    object: *widget
    says: 'tags" failed: spec.tags\["a.io/b"\]: may not be more than 3'

  a field that a CRD's rule freezes is held:
    crd: *widgetCRD
    rules:
      zone: {onError: Deny, match: {kinds: [example.com/Widget]}, steps: [{set: {spec: {zone: b, colour: red}}}]}
    object: *widget
    stored: {/spec/zone: a}
    with: {/spec/zone: a}
    want: {/spec/colour: red}
    trace: ["zone applied spec.colour frozen:spec.zone"]

  what a CRD forbids in every object does not load:
    crd: *widgetCRD
    rules:
      wrong: {match: {kinds: [example.com/Widget]}, steps: [{default: {spec: {max: 101, parts: [{id: a}]}}}]}
    refused: [less than or equal to 100, needs shape]

  a custom kind's template is checked as a pod:
    rules:
      mount: {match: {kinds: [example.com/Widget]}, steps: [{target: Containers, default: {tty: true, volumeMounts: [{name: a, mountPath: /a}]}}]}
    object: *widget
    with: {/spec/template/spec/containers: [{name: app, image: x}]}
    want: {/spec/template/spec/containers/0/tty: true}

  unless its operator supplies what it lacks:
    rules:
      mount: {match: {kinds: [example.com/Widget]}, steps: [{target: Containers, default: {volumeMounts: [{name: a, mountPath: /a}]}}]}
    object: *widget
    with: {/spec/template/spec/containers: [{name: app}]}
    want: {/spec/template/spec/containers/0/volumeMounts: [{name: a, mountPath: /a}]}

  a rule that mends the schema does not answer for a CRD's rule that the object came with:
    crd: *widgetCRD
    rules:
      size: {match: {kinds: [example.com/Widget]}, steps: [{set: {spec: {store: {size: 1}}}}]}
    object: *widget
    with: {/spec/max: 1, /spec/store: {class: fast}}
    want: {/spec/store/size: 1}

  turning automounting off spares the tokens that the API server did not add:
    rules:
      token:
        match: {kinds: [Pod]}
        steps: [{default: {spec: {automountServiceAccountToken: false, volumes: [{name: kube-api-access-short, projected: {}}]}}}]
    object: *pod
    with: {/spec/volumes: [{name: kube-api-access-own-token, projected: {}}, {name: kube-api-access-x7k2p, projected: {}}]}
    want:
      /spec/automountServiceAccountToken: false
      /spec/volumes: [{name: kube-api-access-own-token, projected: {}}, {name: kube-api-access-short, projected: {}}]

  a default does not stand back from an edit that a guard holds:
    rules:
      key: {match: {kinds: [Secret]}, steps: [{default: {stringData: {ssh-privatekey: ""}}}, {set: {type: kubernetes.io/ssh-auth}}]}
    object: {apiVersion: v1, kind: Secret, metadata: {name: own}, type: example.com/own, data: {a: YQ==}}
    stored: {}
    want: {/stringData: {ssh-privatekey: ""}}
