- kinds: [Deployment, StatefulSet, DaemonSet, ReplicaSet]
  Object:
    - 'spec: {selector: @selector}'
    - 'spec: {minReadySeconds: «0|10|600|!-1»}'
  Pod:
    - 'metadata: {labels: {@labelKey: @labelValue}}'
    - 'spec: {«restartPolicy: «Always|!Never»|!activeDeadlineSeconds: 60»}'

- kinds: [Deployment]
  Object:
    - 'spec: {«replicas: @count|revisionHistoryLimit: @count|paused: @bool|minReadySeconds: @seconds|progressDeadlineSeconds: @seconds»}'
    - 'spec: {strategy: {type: «Recreate|RollingUpdate|!recreate»}}'
    - 'spec: {strategy: {«type: RollingUpdate», rollingUpdate: {«maxSurge: @countOrPercent», «maxUnavailable: @countOrPercent»}}}'

- kinds: [DaemonSet]
  Object:
    - 'spec: {«revisionHistoryLimit: @count|updateStrategy: {type: «OnDelete|RollingUpdate|!Recreate»}»}'
    - 'spec: {updateStrategy: {«type: RollingUpdate», rollingUpdate: {«maxSurge: @countOrPercent», «maxUnavailable: @countOrPercent»}}}'

- kinds: [StatefulSet]
  Object:
    - 'spec: {«replicas: @count|revisionHistoryLimit: @count|serviceName: @name|podManagementPolicy: «Parallel|!parallel»|ordinals: {start: @count}|
      persistentVolumeClaimRetentionPolicy: {«whenDeleted|whenScaled»: «Delete|!Keep»}»}'
    - 'spec: {updateStrategy: {«type: «OnDelete|RollingUpdate|!Recreate»|rollingUpdate: {«partition: @count|maxUnavailable: @countOrPercent»}»}}'
    - 'spec: {volumeClaimTemplates: [{metadata: {name: @volumeName}, spec: «@wholeClaimSpec|@wholeClaimSpec|{@claimSpec}»}]}'
  Pod:
    - 'spec: {volumes: [{name: @volumeName, emptyDir: {}}]}'
  Containers:
    - '«volumeMounts: [{name: @volumeName, mountPath: /a}]|volumeDevices: [{name: @volumeName, devicePath: /dev/a}]»'

- kinds: [ReplicaSet, ReplicationController]
  Object:
    - 'spec: {«replicas: @count|minReadySeconds: @count»}'

- kinds: [ReplicationController]
  Object:
    - 'spec: {selector: {@labelKey: @labelValue}}'
  Pod:
    - 'metadata: {labels: {@labelKey: @labelValue}}'
    - 'spec: {«restartPolicy: «Always|!Never»|!activeDeadlineSeconds: 60»}'

- kinds: [Job]
  Object:
    - 'spec: {«completions: @count|parallelism: «@count|!100001»|completionMode: «Indexed|NonIndexed|!indexed»|completionMode: Indexed, completions: «2|5|200000»»}'
    - 'spec: {«activeDeadlineSeconds: @seconds|backoffLimit: @count|ttlSecondsAfterFinished: @count|suspend: @bool|managedBy: «example.com/queue|!queue»»}'
    - 'spec: {«completionMode: Indexed, completions: 3», «backoffLimitPerIndex: @count, «maxFailedIndexes: @count»|maxFailedIndexes: @count»}'
    - 'spec: {«completionMode: Indexed, completions: 3», successPolicy: {rules: [«{«succeededIndexes: «"0"|"0-2"|"0,4"|!"2-1"|!a»», «succeededCount: @count»}|{succeededCount: 1}|!»]}}'
    - 'spec: {podFailurePolicy: {rules: [{action: «FailJob|Ignore|Count|FailIndex|!Stop», «
      onExitCodes: {«containerName: @containerName», operator: «In|NotIn|!Is», values: [«1|1, 2|0|!2, 1|!1, 1|!»]}|
      onPodConditions: [{type: «DisruptionTarget|!"bad type"», «status: «"True"|!"true"»»}]|!»}]}}'
    - 'spec: {podReplacementPolicy: «Failed|TerminatingOrFailed|!failed»}'
    - 'spec: {«manualSelector: @bool|selector: {matchLabels: {app: web}}|manualSelector: true, selector: {matchLabels: {app: web}}»}'
  Pod:
    - 'spec: {restartPolicy: «Never|OnFailure|!Always»}'
    - 'metadata: {labels: {«app|job-name|batch.kubernetes.io/job-name|controller-uid|batch.kubernetes.io/controller-uid»: «web|a»}}'

- kinds: [CronJob]
  Object:
    - 'spec: {jobTemplate: {spec: {«completions: @count|parallelism: «@count|!100001»|completionMode: «Indexed|NonIndexed|!indexed»|completionMode: Indexed, completions: «2|5|200000»»}}}'
    - 'spec: {jobTemplate: {spec: {«activeDeadlineSeconds: @seconds|backoffLimit: @count|ttlSecondsAfterFinished: @count|suspend: @bool|managedBy: «example.com/queue|!queue»»}}}'
    - 'spec: {jobTemplate: {spec: {«completionMode: Indexed, completions: 3», «backoffLimitPerIndex: @count, «maxFailedIndexes: @count»|maxFailedIndexes: @count»}}}'
    - 'spec: {jobTemplate: {spec: {«completionMode: Indexed, completions: 3», successPolicy: {rules: [«{«succeededIndexes: «"0"|"0-2"|"0,4"|!"2-1"|!a»», «succeededCount: @count»}|{succeededCount: 1}|!»]}}}}'
    - 'spec: {jobTemplate: {spec: {podFailurePolicy: {rules: [{action: «FailJob|Ignore|Count|FailIndex|!Stop», «
      onExitCodes: {«containerName: @containerName», operator: «In|NotIn|!Is», values: [«1|1, 2|0|!2, 1|!1, 1|!»]}|
      onPodConditions: [{type: «DisruptionTarget|!"bad type"», «status: «"True"|!"true"»»}]|!»}]}}}}'
    - 'spec: {jobTemplate: {spec: {podReplacementPolicy: «Failed|TerminatingOrFailed|!failed»}}}'
    - 'spec: {jobTemplate: {spec: {«manualSelector: @bool|selector: {matchLabels: {app: web}}|manualSelector: true, selector: {matchLabels: {app: web}}»}}}'
  Pod:
    - 'spec: {restartPolicy: «Never|OnFailure|!Always»}'
    - 'metadata: {labels: {«app|job-name|batch.kubernetes.io/job-name|controller-uid|batch.kubernetes.io/controller-uid»: «web|a»}}'

- kinds: [CronJob]
  Object:
    - 'spec: {schedule: «"*/5 1-3 * JAN mon"|"0 0 1,15 * ?"|"@hourly"|"@every 5m"|!"TZ=UTC 0 * * * *"|!"60 * * * *"|!"* * * *"|!"5-1 * * * *"|!"*/0 * * * *"|!"@often"»}'
    - 'spec: {timeZone: «Etc/UTC|Europe/Paris|!Local|!Mars/Base|!""»}'
    - 'spec: {«concurrencyPolicy: «Forbid|!forbid»|startingDeadlineSeconds: @count|suspend: @bool|successfulJobsHistoryLimit: @count|failedJobsHistoryLimit: @count»}'
    - 'spec: {jobTemplate: {metadata: {«labels: {@labelKey: @labelValue}|annotations: {note: a}»}}}'
