# Edits outside a pod template, in kinds whose fields are frozen, allocated or without an identity.
objects:
  - &service {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{name: http, port: 80}]}}
  - &internal {match: {kinds: [Service]}, steps: &annotate [{set: {metadata: {annotations: {internal: "true"}}}}]}

cases:
  a rule that fails keeps its earlier edits:
    manifest: *service
    writes:
      - {rules: {internal: *internal}, create: {}, want: {/metadata/annotations: {internal: "true"}}}
      - rules: {internal: {match: {kinds: [Service], namespaceSelector: {matchLabels: {a: b}}}, steps: *annotate}}
        patch: {}
        warns: are unknown
        unchanged: true
      - {replace: {}, warns: are unknown, unchanged: true}

  rules see the earlier edit that a frozen field keeps:
    manifest: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}
    writes:
      - rules:
          class: {match: {kinds: [PersistentVolumeClaim]}, steps: [{default: {spec: {storageClassName: fast}}}]}
          label: &label
            match: {kinds: [PersistentVolumeClaim], when: has(object.spec.storageClassName)}
            steps: [{set: {metadata: {labels: {backup: "true"}}}}]
        create: {}
        want: {/spec/storageClassName: fast, /metadata/labels: {backup: "true"}}
      - {rules: {label: *label}, patch: {}, unchanged: true, withdrawn: [class spec.storageClassName frozen]}
      - {replace: {}, unchanged: true}

  a forged record hides no frozen field from a rule:
    manifest: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {hostNetwork: true, containers: [{name: app, image: nginx}]}}
    writes:
      - rules: {restrict: {match: {kinds: [Pod], when: has(object.spec.hostNetwork)}, steps: [{set: {metadata: {labels: {restricted: "true"}}}}]}}
        create: {}
        want: &restricted {/metadata/labels: {restricted: "true"}}
      - patch:
          /metadata/annotations/kubegraft.io~1edits: '{"version":1,"kind":"Pod","rules":[{"name":"x","edits":[{"path":"spec.hostNetwork","value":true}]}]}'
        want: *restricted

  a port is still ours once it has been given a node port:
    manifest: *service
    writes:
      - rules: {metrics: {match: {kinds: [Service]}, steps: [{default: {spec: {ports: [{name: metrics, port: 9090}]}}}]}}
        create: {}
        want: {/spec/ports: [{name: http, port: 80}, {name: metrics, port: 9090}]}
      - patch: {/spec/ports/1/nodePort: 30001}
        want: {/spec/ports: [{name: http, port: 80}, {name: metrics, port: 9090, nodePort: 30001}]}
      - {rules: {}, patch: {}, want: {}}

  the server's defaults that an edit makes illegal are not taken for the user's:
    manifest: *service
    writes:
      - rules: {inside: {match: {kinds: [Service]}, steps: [{set: {spec: {type: ClusterIP}}}]}}
        create: &balanced {/spec/type: LoadBalancer, /spec/externalTrafficPolicy: Cluster, /spec/allocateLoadBalancerNodePorts: true}
        want: {/spec/type: ClusterIP}
        lacks: [externalTrafficPolicy]
      - {patch: *balanced, unchanged: true}
      - {patch: {}, unchanged: true}

  an edit in a list without an identity is never undone on another item:
    manifest: {apiVersion: example.com/v1, kind: Monitor, metadata: {name: web}, spec: {endpoints: [{port: a, scheme: http}, {port: b, scheme: https}]}}
    writes:
      - rules: {tls: {match: {kinds: [example.com/Monitor]}, steps: [{each: spec.endpoints, set: {scheme: https}}]}}
        create: {}
        want: {/spec/endpoints/0/scheme: https}
      - {rules: {}, patch: &second {/spec/endpoints: [{port: b, scheme: https}]}, want: *second}

  a removed value is remembered though somebody else applies another field:
    manifest: {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: example.com/disk, parameters: {bad: a, good: b}}
    writes:
      - rules: {strip: {match: {kinds: [StorageClass]}, steps: [{remove: [parameters.bad]}]}}
        create: {}
        want: {/parameters/bad: null}
      - patch: &managers
          /metadata/managedFields:
            - {manager: creator, operation: Update, fieldsV1: {"f:parameters": {"f:bad": {}, "f:good": {}}}}
            - {manager: other, operation: Apply, fieldsV1: {"f:metadata": {"f:labels": {"f:a": {}}}}}
        want: {<<: *managers, /parameters/bad: null}
        has: [parameters.bad]
      - {rules: {}, replace: *managers, unchanged: true}

  a write through another version keeps the edits that it cannot see:
    manifest:
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: web}
      spec: {scaleTargetRef: {kind: Deployment, name: web}, maxReplicas: 3}
    writes:
      - rules: {calm: {match: {kinds: [HorizontalPodAutoscaler]}, steps: [{default: {spec: {behavior: &calm {scaleDown: {selectPolicy: Min}}}}}]}}
        create: {}
        want: {/spec/behavior: *calm}
      - {rules: {}, patch: {/apiVersion: autoscaling/v1, /spec/behavior: null}, want: {/apiVersion: autoscaling/v1}, has: [spec.behavior]}
      - {patch: {/apiVersion: autoscaling/v2, /spec/behavior: *calm}, want: {}}

  replicas that were scaled to our value are the user's:
    manifest:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec: {replicas: 1, template: {spec: {containers: [{name: app, image: nginx}]}}}
    writes:
      - rules: {three: {match: {kinds: [Deployment]}, steps: [{set: {spec: {replicas: 3}}}]}}
        create: &scaled {/metadata/managedFields: [{operation: Update, subresource: scale, fieldsV1: {"f:spec": {"f:replicas": {}}}}]}
        want: &three {<<: *scaled, /spec/replicas: 3}
      - {rules: {}, patch: {}, want: *three}

  a Secret that a rule made immutable can still be replaced:
    manifest: {apiVersion: v1, kind: Secret, metadata: {name: token}, data: {a: b2xk}}
    writes:
      - {rules: {lock: {match: {kinds: [Secret]}, steps: [{set: {immutable: true}}]}}, create: {}, want: {/immutable: true}}
      - {rules: {}, replace: {}, unchanged: true}

  a removal is forgotten once the user has left the field to its default:
    manifest:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}}
        template: {spec: {containers: [{name: app, image: nginx}]}}
    writes:
      - rules: {recreate: {match: {kinds: [Deployment]}, steps: [{set: {spec: {strategy: {type: Recreate}}}}]}}
        create: {/spec/strategy/rollingUpdate/maxSurge: 2}
        want: {/spec/strategy: {type: Recreate}}
      - rules: {careful: {match: {kinds: [Deployment]}, steps: [{set: {spec: {strategy: {rollingUpdate: {maxUnavailable: 0}}}}}]}}
        replace: {}
        want: {/spec/strategy/rollingUpdate/maxUnavailable: 0}
        lacks: [recreate]
