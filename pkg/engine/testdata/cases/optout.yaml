# The label with which an object or a pod template opts out.
objects:
  - &deployment
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web, kubegraft.io/ignore: "true"}}
        spec:
          containers: [{name: app, image: "nginx:1"}]

cases:
  a pod template that opts out is left alone:
    object: *deployment
    trace: ["dns-single-request-reopen skipped the pod template has the label kubegraft.io/ignore"]

  the template of a CronJob can opt out too:
    object:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: nightly}
      spec: {jobTemplate: {spec: {template: {metadata: {labels: {kubegraft.io/ignore: "true"}}, spec: {containers: [{name: app}]}}}}}

  only "true" opts out:
    object: *deployment
    with: {/spec/template/metadata/labels/kubegraft.io~1ignore: "false"}
    want: {/spec/template/spec/dnsConfig: {options: [{name: single-request-reopen}]}}

  the rest of the workload is still changed:
    rules:
      both:
        match: {kinds: [Deployment]}
        steps:
          - set: {spec: {replicas: 2, template: {spec: {hostname: a}}}}
          - {target: Containers, set: {tty: true}}
    object: *deployment
    want: {/spec/replicas: 2}
    trace: ["both applied spec.replicas opted-out:spec.template.spec.containers[name=app].tty opted-out:spec.template.spec.hostname"]

  a rule for pods cannot fail on a template that opts out:
    rules:
      strict:
        onError: Deny
        match: {kinds: [Workloads], when: "object.metadata.labels.absent == 'a'"}
        steps: [{target: Pod, set: {spec: {hostname: a}}}]
    object: *deployment

  a step can read what an earlier one would have written to the template:
    rules:
      team:
        onError: Deny
        match: {kinds: [Deployment]}
        steps:
          - {target: Pod, default: {metadata: {labels: {team: none}}}}
          - set: {metadata: {labels: {team: {$cel: pod.metadata.labels.team}}}}
    object: *deployment
    want: {/metadata/labels: {team: none}}

  a rule cannot take the label away:
    rules:
      strip: {match: {kinds: [Deployment]}, steps: [{remove: ['spec.template.metadata.labels["kubegraft.io/ignore"]']}]}
    object: *deployment

  an update that adds the label is left alone:
    object: *deployment
    stored: {/spec/template/metadata/labels: {app: web}, /spec/template/spec/dnsConfig: {options: [{name: single-request-reopen}]}}

  an object that opts out is left alone:
    object: *deployment
    with: {/metadata/labels: {kubegraft.io/ignore: "true"}, /spec/template/metadata/labels: {app: web}}
    trace: ["dns-single-request-reopen skipped the object has the label kubegraft.io/ignore"]
