package derive

// These are the objects that the tests edit.
const (
	pod = `apiVersion: v1
kind: Pod
metadata: {name: web, labels: {app: web}}
spec:
  hostNetwork: false
  initContainers:
    - {name: setup, image: "setup:1"}
  containers:
    - name: app
      image: "web:1"
      args: [serve]
      env: [{name: A, value: a}, {name: B, value: b}]
      ports: [{name: dns, containerPort: 53}, {containerPort: 53, protocol: UDP}, {containerPort: 80}]
      volumeMounts: [{name: tmp, mountPath: /tmp}]
      resources: {limits: {cpu: 500m}}
      securityContext: {runAsUser: 1}
    - {name: logs, image: "logs:1"}
    - {name: proxy, image: "proxy:1"}
  volumes: [{name: tmp, emptyDir: {}}]
  tolerations: [{key: a, operator: Exists}, {key: a, operator: Exists, effect: NoSchedule}]
`
	deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, tier: a}}
    spec:
      containers:
        - {name: app, image: "web:1"}
`
	// servedDeployment is deployment as kubectl get prints it.
	servedDeployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    deployment.kubernetes.io/revision: "1"
    kubectl.kubernetes.io/last-applied-configuration: "{}"
    kubegraft.io/edits: "{}"
  creationTimestamp: "2026-01-01T00:00:00Z"
  generation: 1
  managedFields: [{manager: kubectl, operation: Update}]
  name: web
  namespace: default
  resourceVersion: "7"
  uid: 11111111-1111-4111-8111-111111111111
spec:
  progressDeadlineSeconds: 600
  replicas: 2
  revisionHistoryLimit: 10
  selector: {matchLabels: {app: web}}
  strategy: {rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}, type: RollingUpdate}
  template:
    metadata: {creationTimestamp: null, labels: {app: web, tier: a}, annotations: {kubegraft.io/edits: "{}"}}
    spec:
      containers:
        - {image: "web:1", imagePullPolicy: IfNotPresent, name: app, resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
status: {replicas: 2}
`
	cronJob = `apiVersion: batch/v1
kind: CronJob
metadata: {name: backup}
spec:
  schedule: "@daily"
  jobTemplate:
    spec:
      template:
        metadata: {labels: {app: backup}}
        spec:
          restartPolicy: Never
          containers: [{name: app, image: "backup:1", command: [run]}]
`
	service = `apiVersion: v1
kind: Service
metadata: {name: web, annotations: {a.example/b: c}}
spec:
  selector: {app: web}
  ports: [{name: http, port: 80}, {name: https, port: 443}]
`
	role = `apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
`
	secret = `apiVersion: v1
kind: Secret
metadata: {name: login}
data: {user: aHVudGVy}
stringData: {password: hunter1}
`
	storageClass = `apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: nfs}
provisioner: example.com/nfs
`
	widget = `apiVersion: example.com/v1
kind: Widget
metadata: {name: one}
spec:
  size: 1
  hosts: [a, b]
  parts: [{id: 1, tags: {x: z}}]
  options: {mode: fast}
`
	knative = `apiVersion: serving.knative.dev/v1
kind: Service
metadata: {name: hello}
spec:
  template:
    spec:
      containers: [{image: "hello:1"}]
`
)
