# The smallest valid object of each kind. A kind is drawn in proportion to its weight.
# pattern_test.go explains the patterns.
- apiVersion: v1
  kind: Pod
  weight: 16
  manifest: 'metadata: {name: web, «labels: {app: web}»}, spec: {@containers}'
- apiVersion: v1
  kind: PodTemplate
  weight: 1
  manifest: 'metadata: {name: web}, template: @template'
- apiVersion: apps/v1
  kind: Deployment
  weight: 4
  manifest: 'metadata: {name: web}, spec: {selector: @ownSelector, template: @template}'
- apiVersion: apps/v1
  kind: StatefulSet
  weight: 3
  manifest: 'metadata: {name: web}, spec: {selector: @ownSelector, template: @template}'
- apiVersion: apps/v1
  kind: DaemonSet
  weight: 2
  manifest: 'metadata: {name: web}, spec: {selector: @ownSelector, template: @template}'
- apiVersion: apps/v1
  kind: ReplicaSet
  weight: 1
  manifest: 'metadata: {name: web}, spec: {selector: @ownSelector, template: @template}'
- apiVersion: v1
  kind: ReplicationController
  weight: 1
  manifest: 'metadata: {name: web}, spec: {«selector: {app: web}», template: @template}'
- apiVersion: batch/v1
  kind: Job
  weight: 4
  manifest: 'metadata: {name: web}, spec: {template: @jobTemplate}'
- apiVersion: batch/v1
  kind: CronJob
  weight: 2
  manifest: 'metadata: {name: web}, spec: {schedule: "0 * * * *", jobTemplate: {spec: {template: @jobTemplate}}}'
- apiVersion: v1
  kind: Service
  weight: 5
  manifest: 'metadata: {name: web}, spec: {«
    type: «ClusterIP|NodePort|LoadBalancer|LoadBalancer», ports: [{port: 80, «name: http»}]|
    type: «ClusterIP|NodePort|LoadBalancer|LoadBalancer», ports: [{port: 80, name: http}, {port: 443, name: https}]|
    clusterIP: None, «ports: [{port: 80}]»|
    type: ExternalName, externalName: db.example.com»}'
- apiVersion: networking.k8s.io/v1
  kind: Ingress
  weight: 2
  manifest: 'metadata: {name: web}, spec: {«
    defaultBackend: {service: {name: web, port: {number: 80}}}|
    rules: [{host: a.example.com, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {name: http}}}}]}}]»}'
- apiVersion: v1
  kind: ConfigMap
  weight: 1
  manifest: 'metadata: {name: web}'
- apiVersion: v1
  kind: Secret
  weight: 2
  manifest: '«metadata: {name: web}, «
    type: Opaque|
    type: kubernetes.io/tls, data: {tls.crt: YQ==, tls.key: YQ==}|
    type: kubernetes.io/basic-auth, data: {«username|password»: YQ==}|
    type: kubernetes.io/ssh-auth, data: {ssh-privatekey: YQ==}|
    type: kubernetes.io/dockercfg, data: {.dockercfg: e30=}|
    type: kubernetes.io/dockerconfigjson, data: {.dockerconfigjson: e30=}|
    type: bootstrap.kubernetes.io/token»|
    metadata: {name: web}|
    metadata: {name: web, annotations: {kubernetes.io/service-account.name: default}}, type: kubernetes.io/service-account-token»'
- apiVersion: v1
  kind: PersistentVolumeClaim
  weight: 2
  manifest: 'metadata: {name: web}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}'
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  weight: 2
  manifest: 'metadata: {name: web},
    spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 5}'
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  weight: 1
  manifest: 'metadata: {name: web}, spec: {«selector: {matchLabels: {app: web}}»}'
- apiVersion: example.com/v1
  kind: Widget
  weight: 4
  manifest: 'metadata: {name: web}, spec: {size: «1|5», «template: @template»}'
