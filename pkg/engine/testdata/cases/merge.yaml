# Types, zero values, identities and one-of groups, in built-in and custom kinds.
objects:
  - &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec:
      containers: [{name: app, image: x}]
  - &widget {apiVersion: example.com/v1, kind: Widget, metadata: {name: w}}
  - &widgetCRD
    spec:
      group: example.com
      names: {kind: Widget, plural: widgets}
      versions:
        - name: v1
          served: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: object
                  properties:
                    size: {type: string, enum: ["1", large]}
                    parts:
                      type: array
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [id]
                      items: {type: object, properties: {id: {type: integer}, colour: {type: string}}}
                    template:
                      type: object
                      properties:
                        metadata: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        spec:
                          type: object
                          properties:
                            dnsConfig: {type: object, x-kubernetes-preserve-unknown-fields: true}
                            containers: {type: array, items: {type: object, properties: {name: {type: string}, image: {type: string}}}}

cases:
  a zero value that the API server drops is no change:
    rules:
      zero: {match: {kinds: [Pod]}, steps: [{set: {metadata: {labels: {}}, spec: {hostNetwork: false, hostname: "", dnsConfig: {options: []}}}}]}
    object: *pod

  a zero value still overwrites, and a pointer keeps it:
    rules:
      zero: {match: {kinds: [Pod]}, steps: [{set: {spec: {hostNetwork: false, enableServiceLinks: false}}}]}
    object: *pod
    with: {/spec/hostNetwork: true}
    want: {/spec/hostNetwork: false, /spec/enableServiceLinks: false}

  a custom kind keeps zero values:
    rules:
      zero: {match: {kinds: [example.com/Widget]}, steps: [{target: Pod, set: {spec: {hostNetwork: false}}}]}
    object: *widget
    with: {/spec/template/spec/containers: [{image: x}]}
    want: {/spec/template/spec/hostNetwork: false}

  quantities compare by value:
    rules:
      cpu: {match: {kinds: [Pod]}, steps: [{target: Containers, set: {resources: {limits: {cpu: 0.5, memory: 1024Mi}}}}]}
    object: *pod
    with: {/spec/containers/0/resources: {limits: {cpu: 500m, memory: 1Gi}}}

  a port is known by number and protocol:
    rules:
      ports: {match: {kinds: [Pod]}, steps: [{target: Containers, set: {ports: [{containerPort: 53, name: tcp}, {containerPort: 53, protocol: UDP}]}}]}
    object: *pod
    with: {/spec/containers/0/ports: [{containerPort: 53, protocol: TCP}]}
    want: {/spec/containers/0/ports: [{containerPort: 53, protocol: TCP, name: tcp}, {containerPort: 53, protocol: UDP}]}

  a path knows the default of a key:
    rules:
      ports: {match: {kinds: [Pod]}, steps: [{target: Containers, remove: ["ports[containerPort=53,protocol=TCP]", "args[=-v]"]}]}
    object: *pod
    with: {/spec/containers/0/ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}], /spec/containers/0/args: [-v, run, -v]}
    want: {/spec/containers/0/ports: [{containerPort: 53, protocol: UDP}], /spec/containers/0/args: [run]}
    trace: ["ports applied spec.containers[name=app].args[*] spec.containers[name=app].ports[containerPort=53]"]

  envFrom is known by kind, name and prefix:
    rules:
      env: {match: {kinds: [Pod]}, steps: [{target: Containers, default: {envFrom: [{configMapRef: {name: a}}, {secretRef: {name: a}}]}}]}
    object: *pod
    with: {/spec/containers/0/envFrom: [{configMapRef: {name: a}, prefix: P_}, {secretRef: {name: a, optional: true}}]}
    want:
      /spec/containers/0/envFrom: [{configMapRef: {name: a}, prefix: P_}, {secretRef: {name: a, optional: true}}, {configMapRef: {name: a}}]

  setting an empty value removes valueFrom:
    rules:
      env: {match: {kinds: [Pod]}, steps: [{target: Containers, set: {env: [{name: A, value: ""}]}}]}
    object: *pod
    with: {/spec/containers/0/env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}
    want: {/spec/containers/0/env: [{name: A}]}

  a probe keeps its own handler:
    rules:
      probe: {match: {kinds: [Pod]}, steps: [{target: Containers, default: {livenessProbe: {httpGet: {port: http}, periodSeconds: 5}}}]}
    object: *pod
    with: {/spec/containers/0/livenessProbe: {grpc: {port: 80}}}
    want: {/spec/containers/0/livenessProbe/periodSeconds: 5}

  setting a type removes what only another type allows:
    rules:
      seccomp: {match: {kinds: [Pod]}, steps: [{set: {spec: {securityContext: {seccompProfile: {type: RuntimeDefault}}}}}]}
    object: *pod
    with: {/spec/securityContext: {seccompProfile: {type: Localhost, localhostProfile: own.json}}}
    want: {/spec/securityContext/seccompProfile: {type: RuntimeDefault}}

  a default does not add what the type forbids:
    rules:
      surge: {match: {kinds: [Deployment]}, steps: [{default: {spec: {strategy: {rollingUpdate: {maxSurge: 1}}}}}]}
    object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {strategy: {type: Recreate}}}

  a list is not grown past what Kubernetes allows:
    rules:
      dns: {match: {kinds: [Pod]}, steps: [{default: {spec: {dnsConfig: {nameservers: [192.0.2.3, 192.0.2.4]}}}}]}
      forced: {match: {kinds: [Pod]}, steps: [{set: {spec: {dnsConfig: {nameservers: [192.0.2.5, 192.0.2.6]}}}}]}
    object: *pod
    with: {/spec/dnsConfig: {nameservers: [192.0.2.1, 192.0.2.2]}}
    want: {/spec/dnsConfig/nameservers: [192.0.2.1, 192.0.2.2, 192.0.2.3]}
    says: '^kubegraft: rule "forced" failed: .*nameservers.*3 items that Kubernetes allows$'

  a scalar does not wipe a map:
    rules:
      flat: {match: {kinds: [example.com/Widget]}, steps: [{set: {spec: {size: large}}}]}
    object: *widget
    with: {/spec/size: {width: 2}}
    says: "flat.*spec.size: the rule has a string where the object has a map"

  a custom kind with no containers has no pod:
    rules:
      dns: {match: {kinds: [example.com/Widget]}, steps: [{target: Pod, set: {spec: {hostname: a}}}]}
    object: *widget
    with: {/spec/template: {text: hello}}

  spec.template need not be a pod template:
    rules:
      text: {match: {kinds: [example.com/Widget]}, steps: [{set: {spec: {template: hello, templates: [a]}}}]}
    object: *widget
    want: {/spec: {template: hello, templates: [a]}}

  a custom pod spec may have fields of its own, and annotations are strings from any target:
    rules:
      knative:
        match: {kinds: [serving.knative.dev/Service]}
        steps: [{set: {spec: {template: {metadata: {annotations: {min: 1, flag: true}}, spec: {containerConcurrency: 5}}}}}]
    object: {apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: a}}
    want: {/spec: {template: {metadata: {annotations: {min: "1", flag: "true"}}, spec: {containerConcurrency: 5}}}}

  a pod template can be elsewhere:
    rules:
      tz: {podTemplatePath: spec.worker.pod, match: {kinds: [example.com/Widget]}, steps: [{target: Containers, default: {env: [{name: A, value: 1}]}}]}
    object: *widget
    with: {/spec/worker/pod/spec/containers: [{name: a, env: [{name: B}]}]}
    want: {/spec/worker/pod/spec/containers/0/env: [{name: B}, {name: A, value: "1"}]}

  a CRD gives types and identities, and the pod fills its gaps:
    crd: *widgetCRD
    rules:
      parts:
        match: {kinds: [example.com/Widget]}
        steps:
          - set: {spec: {size: 1, parts: [{id: 2, colour: red}]}}
          - target: Pod
            default: {metadata: {annotations: {a: 1}}, spec: {dnsConfig: {options: [{name: b}]}, containers: [{name: logs}]}}
    object: *widget
    with: {/spec: {parts: [{id: 1}, {id: 2}], template: {spec: {dnsConfig: {options: [{name: a}]}, containers: [{name: app}]}}}}
    want:
      /spec/size: "1"
      /spec/parts/1/colour: red
      /spec/template: {metadata: {annotations: {a: "1"}}, spec: {dnsConfig: {options: [{name: a}, {name: b}]}, containers: [{name: app}, {name: logs}]}}

  a CRD refuses what it would prune or reject:
    crd: *widgetCRD
    rules:
      parts: {match: {kinds: [example.com/Widget], when: has(object.spec.prats)}, steps: [{set: {spec: {size: huge}}}, {target: Containers, set: {tty: true}}]}
    refused: ['"prats"; did you mean "parts"', 'want one of 1, large, got "huge"', 'unknown field "tty"']

  a source or selector that holds only zero values is still written:
    rules:
      empty:
        match: {kinds: [Pod]}
        steps:
          - set:
              spec:
                volumes: [{name: a, emptyDir: {medium: ""}}]
                topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {}}}]
    object: *pod
    with: {/spec/volumes: [{name: a, hostPath: {path: /}}]}
    want:
      /spec/volumes: [{name: a, emptyDir: {}}]
      /spec/topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: ScheduleAnyway, labelSelector: {}}]

  a list that is one value is written as it stands:
    rules:
      peers:
        match: {kinds: [NetworkPolicy]}
        steps: [{set: {spec: {ingress: &ingress [{from: [{namespaceSelector: {matchLabels: {}}, podSelector: {matchLabels: {a: b}}}], ports: []}]}}}]
    object: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a}, spec: {}}
    want: {/spec/ingress: *ingress}

  an empty value does not remove the rival that stands beside it:
    rules:
      mount: {match: {kinds: [Pod]}, steps: [{target: Containers, set: {volumeMounts: [{name: a, mountPath: /a, subPath: x, subPathExpr: ""}]}}]}
    object: *pod
    with: {/spec/volumes: [{name: a, emptyDir: {}}]}
    want: {/spec/containers/0/volumeMounts: [{name: a, mountPath: /a, subPath: x}]}

  a field is not set beside a type that forbids it:
    rules:
      surge: {match: {kinds: [Deployment]}, steps: [{set: {spec: {strategy: {rollingUpdate: {maxSurge: 1}}}}}]}
    object: &recreated {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {strategy: {type: Recreate}}}
    says: "surge.*spec.strategy.rollingUpdate: this needs type RollingUpdate"

  but it is with its own type:
    rules:
      surge: {match: {kinds: [Deployment]}, steps: [{set: {spec: {strategy: &rolling {rollingUpdate: {maxSurge: 1}, type: RollingUpdate}}}}]}
    object: *recreated
    want: {/spec/strategy: *rolling}

  a type is not defaulted beside a field that it forbids:
    rules:
      recreate: {match: {kinds: [Deployment]}, steps: [{default: {spec: {strategy: {type: Recreate}}}}]}
    object: *recreated
    with: {/spec/strategy: {rollingUpdate: {maxSurge: 1}}}

  odd keys are escaped, and an empty one passes through:
    rules:
      odd: {match: {kinds: [example.com/Widget]}, steps: [{set: {spec: {"-": {"0": 1}, "a~1/b": {"~": 1}}}}, {remove: ['spec["x.y"]["-"]']}]}
    object: *widget
    with: {/spec: {"-": {}, "a~1/b": {}, "": {"": 1}, x.y: {"-": 1}}}
    want: {/spec: {"-": {"0": 1}, "a~1/b": {"~": 1}, "": {"": 1}, x.y: {}}}

  a valid list whose items cannot be told apart is written whole:
    rules:
      targets:
        match: {kinds: [HorizontalPodAutoscaler]}
        steps:
          - set:
              spec:
                metrics: &twoTargets
                  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}
                  - {type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: "2"}}}
    object: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {maxReplicas: 3, scaleTargetRef: {kind: Deployment, name: web}}}
    want: {/spec/metrics: *twoTargets}
