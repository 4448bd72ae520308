# Objects that are valid wherever the API server has every field and value in them,
# and that each have one that some version or some feature gate lacks. A pod stands
# for the spec of a Pod and of a Deployment's template, and gets a container if it has none.
pods:
  image volume: {volumes: [{name: v, image: {reference: data}}]}
  cluster trust bundle: {volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {name: roots, path: ca}}]}}]}
  pod certificate:
    volumes: [{name: v, projected: {sources: [{podCertificate: {signerName: example.com/a, keyType: ED25519, credentialBundlePath: a}}]}}]
  mode of an emptyDir: {volumes: [{name: v, emptyDir: {mode: 448}}]}
  host users: {hostUsers: false}
  hostname override: {hostnameOverride: web}
  pod-level resources: {resources: {limits: {cpu: "1"}}}
  resource claim: {resourceClaims: [{name: gpu, resourceClaimName: gpu}]}
  AppArmor: {securityContext: {appArmorProfile: {type: RuntimeDefault}}}
  SELinux change policy: {securityContext: {seLinuxChangePolicy: Recursive}}
  supplemental groups policy: {securityContext: {supplementalGroupsPolicy: Strict}}
  affinity by label keys:
    affinity:
      podAffinity:
        requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {}, matchLabelKeys: [a], mismatchLabelKeys: [b]}]
  spread by label keys:
    topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [a]}]
  spread by taints:
    topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor, nodeAffinityPolicy: Ignore}]
  sidecar: {initContainers: [{name: side, image: side, restartPolicy: Always}]}
  resize policy: {containers: [{name: app, image: app, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}]}
  restart rules:
    containers: [{name: app, image: app, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]
  unmasked proc: {hostUsers: false, containers: [{name: app, image: app, securityContext: {procMount: Unmasked}}]}
  default proc: {containers: [{name: app, image: app, securityContext: {procMount: Default}}]}
  stop signal: {os: {name: linux}, containers: [{name: app, image: app, lifecycle: {stopSignal: SIGINT}}]}
  sleep: {containers: [{name: app, image: app, lifecycle: {preStop: {sleep: {seconds: 1}}}}]}
  variable from a file:
    volumes: [{name: v, emptyDir: {}}]
    containers: [{name: app, image: app, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: env, key: A}}}]}]
  recursive read-only:
    volumes: [{name: v, emptyDir: {}}]
    containers: [{name: app, image: app, volumeMounts: [{name: v, mountPath: /v, readOnly: true, recursiveReadOnly: Enabled}]}]

objects:
  class of attributes:
    apiVersion: v1
    kind: PersistentVolumeClaim
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, volumeAttributesClassName: gold}
  data from another namespace:
    apiVersion: v1
    kind: PersistentVolumeClaim
    spec:
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: 1Gi}}
      dataSourceRef: {kind: PersistentVolumeClaim, name: data, namespace: other}
  traffic distribution: {apiVersion: v1, kind: Service, spec: {ports: [{port: 80}], trafficDistribution: PreferClose}}
  quota scope: {apiVersion: v1, kind: ResourceQuota, spec: {scopes: [VolumeAttributesClass]}}
  unhealthy eviction: {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {unhealthyPodEvictionPolicy: AlwaysAllow}}
  tolerance:
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 2, behavior: {scaleUp: {tolerance: 50m}}}
  first ordinal:
    apiVersion: apps/v1
    kind: StatefulSet
    spec:
      ordinals: {start: 1}
      selector: &selector {matchLabels: {app: web}}
      template: &template {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: app}]}}
  claim retention:
    apiVersion: apps/v1
    kind: StatefulSet
    spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}, selector: *selector, template: *template}
  unavailable replicas:
    apiVersion: apps/v1
    kind: StatefulSet
    spec: {updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 2}}, selector: *selector, template: *template}
  recreated StatefulSet:
    apiVersion: apps/v1
    kind: StatefulSet
    spec: {updateStrategy: {type: Recreate}, selector: *selector, template: *template}
  managed Job:
    apiVersion: batch/v1
    kind: Job
    spec:
      managedBy: example.com/queue
      template: &once {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}
  success policy:
    apiVersion: batch/v1
    kind: Job
    spec: {completionMode: Indexed, completions: 2, successPolicy: {rules: [{succeededCount: 1}]}, template: *once}
  failure policy:
    apiVersion: batch/v1
    kind: Job
    spec: {podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [1]}}]}, template: *once}
  replacement policy: {apiVersion: batch/v1, kind: Job, spec: {podReplacementPolicy: Failed, template: *once}}
  limit for each index:
    apiVersion: batch/v1
    kind: Job
    spec: {completionMode: Indexed, completions: 2, backoffLimitPerIndex: 1, maxFailedIndexes: 1, template: *once}
