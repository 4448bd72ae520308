objects:
  - &pod
    {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: x}]}}
  - &deployment
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: x}]}}}}
  - &cronJob
    {apiVersion: batch/v1, kind: CronJob, metadata: {name: web}, spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: x}]}}}}}}
  - &widget
    {apiVersion: example.com/v1, kind: Widget, metadata: {name: web}, spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: x}]}}}}
  - &budget
    {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}}

cases:
  an owner's version has at most one slash:
    object: *pod
    edit: {metadata: {ownerReferences: [{apiVersion: a/b/c, kind: A, name: a, uid: a}]}}
    problem: 'is not a version'

  an Event owns nothing:
    object: *pod
    edit: {metadata: {ownerReferences: [{apiVersion: v1, kind: Event, name: a, uid: a}]}}
    problem: 'cannot be an owner'

  a template's owners are never read:
    object: *deployment
    edit: {spec: {template: {metadata: {ownerReferences: [{uid: a}]}}}}

  a Job template's finalizers are never read:
    object: *cronJob
    edit: {spec: {jobTemplate: {metadata: {finalizers: [plain]}}}}

  a new object's generateName starts a name:
    object: *deployment
    edit: {metadata: {generateName: "a:b"}}
    problem: 'is not valid'

  an older Deployment's need not:
    object: *deployment
    update: true
    edit: {metadata: {generateName: "a:b"}}

  a custom kind's Pods need a domain in their finalizers:
    object: *widget
    edit: {spec: {template: {metadata: {finalizers: [plain]}}}}
    problem: 'needs a domain'

  a disruption budget does not:
    object: *budget
    edit: {metadata: {finalizers: [plain]}}
