# Edits that the API server accepts, and that would harm a workload.
objects:
  - &pod
    apiVersion: v1
    kind: Pod
    metadata:
      name: web
      labels: {app: web}
      ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-1, uid: "1", controller: true}]
    spec:
      containers: [{name: app, image: x}]
  - &job
    apiVersion: batch/v1
    kind: Job
    metadata: {name: report}
    spec: {activeDeadlineSeconds: 600, parallelism: 4, template: {spec: {restartPolicy: Never, containers: [{name: app, image: x}]}}}
    status: {startTime: "2020-01-01T00:00:00Z"}
  - &relabel {match: {kinds: [Pod, ReplicaSet]}, steps: [{set: {metadata: {labels: {app: other}}}}]}

cases:
  a controller's Pod keeps its labels and its controller, whatever a rule removes:
    rules:
      strip: {onError: Deny, match: {kinds: [Pod]}, steps: [{remove: [metadata.labels, metadata.ownerReferences]}]}
    object: *pod
    says: 'strip" did not change .*metadata.ownerReferences.*metadata.labels'

  so does a Deployment's ReplicaSet:
    rules: {relabel: *relabel}
    object: *pod
    with: {/apiVersion: apps/v1, /kind: ReplicaSet, /spec: {}}
    trace: ["relabel guarded claimed:metadata.labels.app"]
    says: relabel

  a Pod with no controller can be relabelled:
    rules: {relabel: *relabel}
    object: *pod
    with: {/metadata/ownerReferences/0/controller: false}
    want: {/metadata/labels/app: other}

  a rule can put back the label that is stored:
    rules: {relabel: *relabel}
    object: *pod
    stored: {/metadata/labels/app: other}
    want: {/metadata/labels/app: other}

  a label that the owner's selector refuses is not added:
    ownerSelector:
      matchExpressions:
        - {key: a, operator: DoesNotExist}
        - {key: b, operator: NotIn, values: [x]}
        - {key: c, operator: NotIn, values: [z]}
    rules:
      more: {match: {kinds: [Pod]}, steps: [{default: {metadata: {labels: {a: x, b: x, c: x}}}}]}
    object: *pod
    want: {/metadata/labels/c: x}
    says: did not change metadata.labels.a, metadata.labels.b

  a running Job is not suspended, shrunk or given less time:
    rules:
      cut: {match: {kinds: [Job]}, steps: [{set: {spec: {suspend: true, parallelism: 1, activeDeadlineSeconds: 60, ttlSecondsAfterFinished: 60}}}]}
    object: *job
    stored: {}
    want: {/spec/ttlSecondsAfterFinished: 60}

  but its deadline stays capped at what it was:
    rules:
      cap: {match: {kinds: [Job]}, steps: [{set: {spec: {activeDeadlineSeconds: 600}}}]}
    object: *job
    stored: {}
    with: {/spec/activeDeadlineSeconds: 9000}
    want: {/spec/activeDeadlineSeconds: 600}

  and an update cannot use that to get past a cap:
    rules:
      cap: {match: {kinds: [Job]}, steps: [{set: {spec: {parallelism: 2}}}]}
    object: *job
    stored: {}
    with: {/spec/parallelism: 100}
    want: {/spec/parallelism: 4}
