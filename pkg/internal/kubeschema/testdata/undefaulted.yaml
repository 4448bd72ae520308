# Valid objects that leave out the fields that have a default.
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
            livenessProbe: {httpGet: {port: 80, httpHeaders: [{name: X-Empty}]}}
            resources: {limits: {cpu: 100u}}
            readinessProbe: {grpc: {port: 80}}
        volumes:
          - {name: a, configMap: {name: a}}
          - {name: b, secret: {secretName: a}}
          - {name: c, downwardAPI: {}}
          - {name: d, projected: {sources: [{serviceAccountToken: {path: token}}]}}
          - {name: e, hostPath: {path: /a}}
          - {name: f}
          - {name: g, image: {reference: "a:1"}}
          - {name: h, iscsi: {targetPortal: a, iqn: "iqn.2001-04.com.example:a"}}
          - {name: i, ephemeral: {volumeClaimTemplate: {spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}
- apiVersion: apps/v1
  kind: DaemonSet
  spec: &workload
    selector: *selector
    template: {metadata: *labels, spec: {containers: &containers [{name: app, image: a}]}}
- apiVersion: apps/v1
  kind: StatefulSet
  spec: {<<: *workload, volumeClaimTemplates: [{metadata: {name: data}, spec: *claim}]}
- {apiVersion: apps/v1, kind: ReplicaSet, spec: *workload}
- apiVersion: batch/v1
  kind: CronJob
  spec:
    schedule: "@daily"
    jobTemplate: {spec: &job {template: {spec: {restartPolicy: Never, containers: *containers}}}}
- {apiVersion: batch/v1, kind: Job, spec: *job}
- apiVersion: v1
  kind: Pod
  spec: {serviceAccountName: a, containers: [{name: app, image: a, resources: {limits: {cpu: 1, memory: 1Gi}, requests: {cpu: 100m}}}]}
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  spec: {maxReplicas: 2, behavior: {}, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
- {apiVersion: v1, kind: PersistentVolume, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /a}}}
- {apiVersion: v1, kind: Service, spec: {type: LoadBalancer, sessionAffinity: ClientIP, ports: [{port: 80}]}}
- {apiVersion: v1, kind: Service, spec: {ports: [{port: 80}]}}
- {apiVersion: v1, kind: Secret}
- {apiVersion: v1, kind: PersistentVolumeClaim, spec: *claim}
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.com/a}
