# No more gives way than has to.
objects:
  - &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec:
      containers: [{name: app, image: x, securityContext: {seLinuxOptions: {level: s0}}}]
  - &widget {apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: {zone: a}}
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
                  x-kubernetes-validations: [{rule: "!has(oldSelf.zone) || has(self.zone)", message: the zone must stay}]
                  properties:
                    zone: {type: string}
                    colour: {type: string}
                    range:
                      type: object
                      required: [min]
                      x-kubernetes-validations: [{rule: self.min <= self.max, message: min is above max}]
                      properties: {min: {type: integer}, max: {type: integer, default: 5}}

cases:
  a rule that clashed only with one that fails is applied:
    rules:
      a: {match: {kinds: [Pod]}, steps: [{set: {spec: {os: {name: windows}}}}]}
      b: {match: {kinds: [Pod]}, steps: [{set: {spec: {hostIPC: true}}}]}
    object: *pod
    want: {/spec/hostIPC: true}
    says: '^kubegraft: rule "a" failed[^\n]*$'

  of two rules that clash and are each valid, only the later fails:
    rules:
      a: {match: {kinds: [Pod]}, steps: [{set: {spec: {hostPID: true}}}]}
      b: {match: {kinds: [Pod]}, steps: [{set: {spec: {shareProcessNamespace: true}}}]}
      c: {match: {kinds: [Pod]}, steps: [{set: {spec: {tolerations: [{key: a, tolerationSeconds: 5}]}}}]}
    object: *pod
    want: {/spec/hostPID: true}
    says: '(?s)rule "b" failed.*rule "c" failed'

  of two defaults that clash, the one that the other can do without stands back:
    crd: *widgetCRD
    rules:
      range: {match: {kinds: [example.com/Widget]}, steps: [{default: {spec: {range: {max: 1, min: 5}}}}]}
    object: *widget
    want: {/spec/range: {min: 5}}

  a CRD's rule about the whole spec holds only the edit that breaks it:
    crd: *widgetCRD
    rules:
      paint: {match: {kinds: [example.com/Widget]}, steps: [{set: {spec: {colour: red}}}, {remove: [spec.zone]}]}
    object: *widget
    stored: {}
    want: {/spec/colour: red}

  a running Job's limit can be removed if its default is no lower:
    rules:
      retries: {match: {kinds: [Job]}, steps: [{remove: [spec.backoffLimit, spec.parallelism]}]}
    object:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: report}
      spec: {backoffLimit: 2, parallelism: 3, template: {spec: {restartPolicy: Never, containers: [{name: app, image: x}]}}}
      status: {startTime: "2020-01-01T00:00:00Z"}
    stored: {}
    want: {/spec/backoffLimit: null}

  a value that is removed through its other spelling leaves no parent behind:
    rules:
      a: {match: {kinds: [Secret]}, steps: [{set: {stringData: {key: value}}}]}
      b: {match: {kinds: [Secret]}, steps: [{remove: [data.key]}]}
    object: {apiVersion: v1, kind: Secret, metadata: {name: site}}

  a Pod gets the default account in place of one that is removed:
    rules:
      account: {match: {kinds: [Pod]}, steps: [{remove: [spec.serviceAccountName]}]}
    object: *pod
    with: {/spec/serviceAccountName: admin, /spec/serviceAccount: admin}
    want: {/spec/serviceAccountName: default, /spec/serviceAccount: default}

  a Pod keeps the overhead of its class:
    rules:
      overhead: {match: {kinds: [Pod]}, steps: [{remove: [spec.overhead]}]}
    object: *pod
    with: {/spec/runtimeClassName: sandbox, /spec/overhead: {cpu: 250m}}

  a controller's Pod keeps that owner, and its other owners change:
    rules:
      owners: {match: {kinds: [Pod]}, steps: [{each: metadata.ownerReferences, set: {name: other}}]}
    object: *pod
    with:
      /metadata/ownerReferences:
        - {apiVersion: v1, kind: ConfigMap, name: a, uid: "1"}
        - {apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: "2", controller: true}
    want: {/metadata/ownerReferences/0/name: other}
    says: did not change

  a removal that puts a frozen field back as it is stored leaves no empty parent:
    rules:
      anywhere: {match: {kinds: [Pod]}, steps: [{remove: [spec.affinity.nodeAffinity]}]}
    object: *pod
    stored: {/spec/schedulingGates: [{name: wait}]}
    with:
      /spec/schedulingGates: [{name: wait}]
      /spec/affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}
    want: {/spec/affinity: null}

  a value that the API server never reads loads:
    rules:
      load:
        match: {kinds: [HorizontalPodAutoscaler]}
        steps: [{each: spec.metrics, default: {external: {metric: {selector: {matchExpressions: [{key: a, operator: Gt}]}}}}}]
    object: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}}

  a default comes back if the one that took its room stands back too:
    rules:
      a: {match: {kinds: [Pod]}, steps: [{default: {spec: {dnsConfig: {nameservers: [{$cel: object.metadata.name}]}}}}]}
      b: {match: {kinds: [Pod]}, steps: [{default: {spec: {dnsConfig: {nameservers: [192.0.2.3]}}}}]}
    object: *pod
    with: {/spec/dnsConfig: {nameservers: [192.0.2.1, 192.0.2.2]}}
    want: {/spec/dnsConfig/nameservers: [192.0.2.1, 192.0.2.2, 192.0.2.3]}

  a deadline that one rule writes and another removes is not left on a Pod:
    rules:
      a: {match: {kinds: [Pod]}, steps: [{default: {spec: {activeDeadlineSeconds: 10}}}]}
      b: {match: {kinds: [Pod]}, steps: [{remove: [spec.activeDeadlineSeconds]}]}
    object: *pod
    stored: {/spec/activeDeadlineSeconds: 60}
    with: {/spec/activeDeadlineSeconds: 60}

  two rules that need each other both come back, when a rule that clashed with one has failed:
    rules:
      a-bad: {match: {kinds: [Pod]}, steps: [{target: Containers, set: {volumeDevices: [{name: absent, devicePath: /v}]}}]}
      b-mount:
        onError: Deny
        match: {kinds: [Pod]}
        steps: [{target: Containers, set: {volumeMounts: [{name: v, mountPath: /v}]}}, {set: {metadata: {labels: {volume: v}}}}]
      c-volume: {match: {kinds: [Pod]}, steps: [{set: {spec: {volumes: [{name: {$cel: object.metadata.labels.volume}, emptyDir: {}}]}}}]}
    object: *pod
    want: {/metadata/labels: {volume: v}, /spec/containers/0/volumeMounts: [{name: v, mountPath: /v}], /spec/volumes: [{name: v, emptyDir: {}}]}
    says: '^kubegraft: rule "a-bad" failed: [^"]*("/v")?[^"]*$'
