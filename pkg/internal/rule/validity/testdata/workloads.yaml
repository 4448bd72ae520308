objects:
  - &controller
    {apiVersion: v1, kind: ReplicationController, metadata: {name: web}, spec: {selector: {app: web}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: x}]}}}}
  - &job
    {apiVersion: batch/v1, kind: Job, metadata: {name: web, uid: "1"}, spec: {completions: 3, parallelism: 1, template: {spec: {restartPolicy: Never, containers: [{name: app, image: x}]}}}}
  - &cronJob
    {apiVersion: batch/v1, kind: CronJob, metadata: {name: web}, spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: x}]}}}}}}
  - &statefulSet
    {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: x}]}}}}
  - &deployment
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: x}]}}}}

cases:
  a ReplicationController's selector holds labels:
    object: *controller
    edit: {spec: {selector: {tier: bad value}}}
    problem: 'is not valid'

  succeeded indexes are below completions:
    object: *job
    edit: {spec: {completionMode: Indexed, successPolicy: {rules: [{succeededIndexes: "0,3"}]}}}
    problem: 'not below completions'

  succeeded indexes rise:
    object: *job
    edit: {spec: {completionMode: Indexed, successPolicy: {rules: [{succeededIndexes: 2-1}]}}}
    problem: 'rising order'

  succeededCount is at most the number of indexes:
    object: *job
    edit: {spec: {completionMode: Indexed, successPolicy: {rules: [{succeededIndexes: 0-1, succeededCount: 3}]}}}
    problem: 'number of succeededIndexes'

  a success policy that fits:
    object: *job
    edit: {spec: {completionMode: Indexed, successPolicy: {rules: [{succeededIndexes: "0,1-2", succeededCount: 3}]}}}

  an Indexed Job's parallelism has a limit:
    object: *job
    edit: {spec: {completionMode: Indexed, parallelism: 100001}}
    problem: 'at most 100000'

  a very large Job limits its failed indexes:
    object: *job
    edit: {spec: {completionMode: Indexed, completions: 200000, backoffLimitPerIndex: 1}}
    problem: 'maxFailedIndexes: is required'

  an Indexed Job's name makes host names:
    object: *job
    with: {metadata: {name: a.b}}
    edit: {spec: {completionMode: Indexed}}
    problem: 'host name'

  a manual selector stays manual:
    object: *job
    with: {spec: {manualSelector: true, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}}}}
    update: true
    edit: {spec: {manualSelector: null}}
    problem: 'must stay true'

  a CronJob leaves its Jobs' labels to the API server:
    object: *cronJob
    edit: {spec: {jobTemplate: {spec: {template: {metadata: {labels: {job-name: a}}}}}}}
    problem: 'is generated'

  a stored Job with no completions keeps its parallelism:
    object: *job
    with: {spec: {completions: null, template: {metadata: {labels: {controller-uid: "1"}}}}}
    update: true
    edit: {spec: {parallelism: null}}
    problem: 'completions would otherwise become 1'

  a StatefulSet's history limit may be negative:
    object: *statefulSet
    edit: {spec: {revisionHistoryLimit: -1}}

  a Deployment's may not:
    object: *deployment
    edit: {spec: {revisionHistoryLimit: -1}}
    problem: 'at least 0'

  an older cluster wants the status of a CronJob's condition:
    object: *cronJob
    minor: 30
    edit: {spec: {jobTemplate: {spec: {podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}}}}}
    problem: 'status: is required'

  a newer one fills it in:
    object: *cronJob
    edit: {spec: {jobTemplate: {spec: {podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}}}}}
