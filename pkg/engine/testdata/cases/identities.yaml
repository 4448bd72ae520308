# Lists that upstream treats as one value, and whose items have a natural identity.
objects:
  - &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec:
      containers: [{name: app, image: x}]
  - &ingress
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: web}
    spec:
      tls: [{hosts: [a.example], secretName: own}]
      rules:
        - {host: a.example, http: {paths: [&root {path: /, pathType: Prefix, backend: &web {service: {name: web, port: {number: 80}}}}]}}
        - {host: b.example, http: {paths: [*root]}}
  - &autoscaler
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: web}
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
      maxReplicas: 3
      metrics:
        - {type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 500m}}}
        - {type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1Gi}}}
        - {type: External, external: {metric: {name: queue, selector: {matchLabels: {queue: a}}}, target: {type: Value, value: "5"}}}
  - &monitor {apiVersion: example.com/v1, kind: Monitor, metadata: {name: m}, spec: {}}
  - &string {type: string}
  - &nameAndValue {type: array, items: {type: object, properties: {name: *string, value: *string}}}
  - &tolerations
    type: array
    items:
      type: object
      properties: {key: *string, operator: *string, value: *string, effect: *string, tolerationSeconds: {type: integer}}
  - &monitorCRD
    spec:
      group: example.com
      names: {kind: Monitor, plural: monitors}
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
                    tolerations: *tolerations
                    agentTolerations: *tolerations
                    matchers: *nameAndValue
                    options: *nameAndValue
                    volumes: {type: array, items: {type: object, properties: {name: *string, size: *string}}}
                    containers:
                      type: array
                      items:
                        type: object
                        properties:
                          name: *string
                          image: *string
                          imagePullPolicy: *string
                          env:
                            type: array
                            items:
                              type: object
                              properties:
                                name: *string
                                value: *string
                                valueFrom: {type: object, properties: {fieldRef: {type: object, properties: {fieldPath: *string}}}}

cases:
  a claim template is known by its name:
    rules:
      size: {match: {kinds: [StatefulSet]}, steps: [{set: {spec: {volumeClaimTemplates: [{metadata: {name: logs}, spec: {resources: {requests: {storage: 9Gi}}}}]}}}]}
    object:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: x}]}}
        volumeClaimTemplates:
          - {metadata: {name: data}, spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
          - {metadata: {name: logs}, spec: *claim}
    want: {/spec/volumeClaimTemplates/1/spec/resources/requests/storage: 9Gi}

  a claim template without a name does not load:
    rules:
      size: {match: {kinds: [StatefulSet]}, steps: [{set: {spec: {volumeClaimTemplates: [{spec: *claim}]}}}]}
    refused: [known by its metadata.name]

  a taint is known by its key and effect:
    rules:
      taint: {match: {kinds: [Node]}, steps: [{set: {spec: {taints: [{key: gpu, value: b, effect: NoSchedule}, {key: gpu, effect: NoExecute}]}}}]}
    object: {apiVersion: v1, kind: Node, metadata: {name: n1}, spec: {taints: [{key: gpu, value: a, effect: NoSchedule}, {key: own, effect: NoSchedule}]}}
    want: {/spec/taints: [{key: gpu, value: b, effect: NoSchedule}, {key: own, effect: NoSchedule}, {key: gpu, effect: NoExecute}]}

  a runtime class keeps its tolerations:
    rules:
      spot: {match: {kinds: [RuntimeClass]}, steps: [{set: {scheduling: {tolerations: [{key: spot, operator: Exists}]}}}]}
    object: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: a}, handler: a, scheduling: {tolerations: [{key: own}]}}
    want: {/scheduling/tolerations: [{key: own}, {key: spot, operator: Exists}]}

  a subject is known by its kind, namespace and name:
    rules:
      ops: {match: {kinds: [RoleBinding]}, steps: [{set: {subjects: [{kind: Group, name: ops}, {kind: ServiceAccount, namespace: b, name: ci}]}}]}
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: {name: a}
      roleRef: {kind: ClusterRole, name: view}
      subjects: [&ops {apiGroup: rbac.authorization.k8s.io, kind: Group, name: ops}, &ci {kind: ServiceAccount, namespace: a, name: ci}]
    want: {/subjects: [*ops, *ci, {kind: ServiceAccount, namespace: b, name: ci}]}

  a limit is known by its type:
    rules:
      max: {match: {kinds: [LimitRange]}, steps: [{set: {spec: {limits: [{type: Pod, max: {cpu: "4"}}]}}}]}
    object: {apiVersion: v1, kind: LimitRange, metadata: {name: a}, spec: {limits: [{type: Container, max: {cpu: "1"}}, {type: Pod, max: {memory: 1Gi}}]}}
    want: {/spec/limits/1/max/cpu: "4"}

  a file of a volume is known by its path:
    rules:
      files:
        match: {kinds: [Pod]}
        steps:
          - set:
              spec:
                volumes:
                  - {name: settings, configMap: {items: [{key: ca, path: ca.crt}]}}
                  - {name: about, downwardAPI: {items: [{path: id, fieldRef: {fieldPath: metadata.uid}}]}}
    object: *pod
    with:
      /spec/volumes:
        - {name: settings, configMap: {name: a, items: [{key: own, path: own}]}}
        - {name: about, downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}, {path: id, fieldRef: {fieldPath: metadata.name}}]}}
    want:
      /spec/volumes/0/configMap/items: [{key: own, path: own}, {key: ca, path: ca.crt}]
      /spec/volumes/1/downwardAPI/items/1/fieldRef/fieldPath: metadata.uid

  a selector's requirement is known by all of it:
    rules:
      tier:
        match: {kinds: [PodDisruptionBudget]}
        steps: [{set: {spec: {selector: {matchExpressions: [&notTest {key: tier, operator: NotIn, values: [test]}, &notDev {key: tier, operator: NotIn, values: [dev]}]}}}}]
    object: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {selector: {matchExpressions: [*notDev]}}}
    want: {/spec/selector/matchExpressions: [*notDev, *notTest]}

  an Ingress rule is known by its host, and a path by its text and type:
    rules:
      health: {match: {kinds: [Ingress]}, steps: [{set: {spec: {rules: [{host: b.example, http: {paths: [&exact {path: /, pathType: Exact, backend: *web}]}}]}}}]}
    object: *ingress
    want: {/spec/rules/1/http/paths: [*root, *exact]}

  a host that a rule gives twice gets both paths:
    rules:
      hosts: {match: {kinds: [Ingress]}, steps: [{default: {spec: {rules: [{host: c.example, http: {paths: [*root]}}, {host: c.example, http: {paths: [*exact]}}]}}}]}
    object: *ingress
    with: {/spec/rules: [{host: a.example}]}
    want: {/spec/rules: [{host: a.example}, {host: c.example, http: {paths: [*root, *exact]}}]}

  a default certificate is only for hosts that have none:
    rules:
      tls: {match: {kinds: [Ingress]}, steps: [{default: {spec: {tls: [{hosts: [a.example], secretName: shared}, {hosts: [b.example], secretName: shared}]}}}]}
    object: *ingress
    want: {/spec/tls: [{hosts: [a.example], secretName: own}, {hosts: [b.example], secretName: shared}]}

  a metric is known by what it measures, and has one sort of target:
    rules:
      cpu: {match: {kinds: [HorizontalPodAutoscaler]}, steps: [{set: {spec: {metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}]}}}]}
    object: *autoscaler
    want: {/spec/metrics/0/resource/target: {type: Utilization, averageUtilization: 60}}

  a metric with another selector is another metric:
    rules:
      queue:
        match: {kinds: [HorizontalPodAutoscaler]}
        steps: [{set: {spec: {metrics: [&queueB {type: External, external: {metric: {name: queue, selector: {matchLabels: {queue: b}}}, target: {type: Value, value: "9"}}}]}}}]
    object: *autoscaler
    with: {/spec/metrics: [&queueA {type: External, external: {metric: {name: queue, selector: {matchLabels: {queue: a}}}, target: {type: Value, value: "5"}}}]}
    want: {/spec/metrics: [*queueA, *queueB]}

  a list of scalars is still replaced:
    rules:
      ranges: {match: {kinds: [Service]}, steps: [{set: {spec: {loadBalancerSourceRanges: [10.0.0.0/8]}}}]}
    object: {apiVersion: v1, kind: Service, metadata: {name: a}, spec: {type: LoadBalancer, ports: [{port: 80}], loadBalancerSourceRanges: [0.0.0.0/0]}}
    want: {/spec/loadBalancerSourceRanges: [10.0.0.0/8]}

  the rules of a Role are still replaced:
    rules:
      read: {match: {kinds: [Role]}, steps: [{set: {rules: &readOnly [{apiGroups: [""], resources: [pods], verbs: [get]}]}}]}
    object: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: a}, rules: [{apiGroups: [""], resources: [pods], verbs: ["*"]}]}
    want: {/rules: *readOnly}

  a list is replaced on purpose by removing it first:
    rules:
      only: {match: {kinds: [Node]}, steps: [{remove: [spec.taints]}, {default: {spec: {taints: &drain [{key: drain, effect: NoSchedule}]}}}]}
    object: {apiVersion: v1, kind: Node, metadata: {name: n1}, spec: {taints: [{key: own, effect: NoSchedule}]}}
    want: {/spec/taints: *drain}

  a CRD's copy of tolerations has their identity, under any name:
    crd: *monitorCRD
    rules:
      spot: {match: {kinds: [example.com/Monitor]}, steps: [{set: {spec: {tolerations: [{key: spot}], agentTolerations: [{key: spot}]}}}]}
    object: *monitor
    with: {/spec: {tolerations: [{key: own}], agentTolerations: [{key: own}]}}
    want: {/spec: {tolerations: [{key: own}, {key: spot}], agentTolerations: [{key: own}, {key: spot}]}}

  a CRD's copy of containers has their identities and one-of groups, but is not checked as a pod:
    crd: *monitorCRD
    rules:
      zone: {match: {kinds: [example.com/Monitor]}, steps: [{set: {spec: {containers: [{name: b, imagePullPolicy: Inherit, env: [{name: ZONE, value: eu}]}]}}}]}
    object: *monitor
    with: {/spec/containers: [{name: a}, {name: b, env: [{name: OWN}, {name: ZONE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]}]}
    want: {/spec/containers/1: {name: b, imagePullPolicy: Inherit, env: [{name: OWN}, {name: ZONE, value: eu}]}}

  a CRD's list that only shares a name or a few fields with a built-in one is one value:
    crd: *monitorCRD
    rules:
      own:
        match: {kinds: [example.com/Monitor]}
        steps: [{set: {spec: &replaced {matchers: &twice [{name: a, value: b}, {name: a, value: c}], options: *twice, volumes: [{name: a, size: big}]}}}]
    object: *monitor
    with: {/spec: {matchers: [{name: own}], options: [{name: own}], volumes: [{name: own}]}}
    want: {/spec: *replaced}

  the map that holds an item's key can be computed:
    rules:
      claim:
        match: {kinds: [StatefulSet]}
        steps: [{set: {spec: {volumeClaimTemplates: [{metadata: {$cel: "{'name': 'data'}"}, spec: {storageClassName: fast}}]}}}]
    object:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: web}
      spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}
    want: {/spec/volumeClaimTemplates/0/spec/storageClassName: fast}
