# Frozen fields of kinds other than workloads, and those that depend on more than the kind.
objects:
  - &claim
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  - &fast {match: {kinds: [PersistentVolumeClaim]}, steps: [{set: {spec: {storageClassName: fast}}}]}

cases:
  a claim with no class can be given one:
    rules: {fast: *fast}
    object: *claim
    stored: {}
    want: {/spec/storageClassName: fast}

  a claim with a class keeps it:
    rules: {fast: *fast}
    object: *claim
    stored: {/spec/storageClassName: slow}
    with: {/spec/storageClassName: slow}

  a claim whose class is in the older annotation keeps it:
    rules: {fast: *fast}
    object: *claim
    stored: &annotated {/metadata/annotations: {volume.beta.kubernetes.io/storage-class: slow}}
    with: *annotated

  an older Service keeps its IP families:
    rules:
      six: {match: {kinds: [Service]}, steps: [{set: {metadata: {labels: {a: b}}, spec: {ipFamilies: [IPv6]}}}]}
    object: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: ClusterIP, ipFamilies: [IPv4], ports: [{port: 80}]}}
    stored: {}
    want: {/metadata/labels: {a: b}}

  an older Event can only be labelled:
    rules:
      note: {match: {kinds: [events.k8s.io/Event]}, steps: [{set: {metadata: {labels: {a: b}}, note: changed}}]}
    object: {apiVersion: events.k8s.io/v1, kind: Event, metadata: {name: web}, note: own}
    stored: {}
    want: {/metadata/labels: {a: b}}

  the history limit of a StatefulSet is frozen where the cluster's version is not known:
    rules:
      history: {match: {kinds: [StatefulSet]}, steps: [{set: {spec: {revisionHistoryLimit: 2}}}]}
    object:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: web}
      spec:
        revisionHistoryLimit: 10
        selector: {matchLabels: {app: web}}
        template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: x}]}}
    stored: {}
