# Objects that between them have every struct with a default, and give none of
# the defaulted fields.
- apiVersion: apps/v1
  kind: Deployment
  spec:
    selector: &selector {matchLabels: {app: web}}
    template:
      metadata: &labels {labels: {app: web}}
      spec:
        containers:
          - name: app
            image: a
            ports: [{containerPort: 80}]
            env:
              - {name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
              - {name: B, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
            livenessProbe: {httpGet: {port: 80}}
            readinessProbe: {grpc: {port: 80}}
        volumes:
          - {name: a, configMap: {name: a}}
          - {name: b, secret: {secretName: a}}
          - {name: c, downwardAPI: {}}
          - {name: d, projected: {sources: [{serviceAccountToken: {path: token}}]}}
          - {name: e, hostPath: {path: /a}}
- apiVersion: apps/v1
  kind: StatefulSet
  spec: &workload
    selector: *selector
    template: {metadata: *labels, spec: {containers: &containers [{name: app, image: a}]}}
- {apiVersion: apps/v1, kind: DaemonSet, spec: *workload}
- {apiVersion: apps/v1, kind: ReplicaSet, spec: *workload}
- apiVersion: batch/v1
  kind: CronJob
  spec:
    schedule: "@daily"
    jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: *containers}}}}
- {apiVersion: v1, kind: Service, spec: {ports: [{port: 80}]}}
- {apiVersion: v1, kind: Secret}
- {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.com/a}
