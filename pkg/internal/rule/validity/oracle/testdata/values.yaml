# Patterns that others name with "@". They are few and short, so that rules and objects meet.
containers: 'containers: [{name: app, image: "app:1"}, «{name: side, image: "side:1"}»],
  «initContainers: [{name: init, image: "init:1", «restartPolicy: Always»}]»'
template: '{metadata: {labels: {app: web, «tier: a»}}, spec: {@containers}}'
jobTemplate: '{«metadata: {labels: {app: web}}», spec: {restartPolicy: «Never|OnFailure», @containers}}'
ownSelector: '{matchLabels: {app: web}, «matchExpressions: [{key: tier, «operator: NotIn, values: [b]|operator: DoesNotExist|operator: Exists»}]||»}'

bool: '«true|false»'
name: '«a|b|!Bad_Name|!""»'
containerName: '«app|side|init|extra|!Bad_Name»'
volumeName: '«data|data|cache|!a.b»'
port: '«80|80|8080|!0|!70000»'
portOrName: '«80|8080|http|!0|!"80"|!far-too-long-a-port-name»'
protocol: '«TCP|UDP|SCTP|!tcp»'
ip: '«192.0.2.1|192.0.2.2|"2001:db8::1"|!192.0.2.300|!192.0.02.1»'
user: '«0|0|1000|!-1|!2147483648»'
count: '«0|1|2|5|!-1»'
countOrPercent: '«0|1|3|"0%"|"25%"|"100%"|!"150%"|!-1|!"3"»'
seconds: '«1|10|60|600|!0|!-1»'
mode: '«256|420|!512|!-1»'
cpu: '«100m|500m|"1"|"2"|!"-1"»'
memory: '«64Mi|128Mi|1Gi|2Gi|!"-1"»'
relativePath: '«a|b|a/b|!/a|!../a|!..a|!""»'

labelKey: '«app|tier|tier|example.com/team|!"bad key"|!a/b/c»'
labelValue: '«web|a|b|""|!"bad value"»'
requirement: '{key: @labelKey, «operator: «In|NotIn», values: [@labelValue]|operator: «Exists|DoesNotExist»|!operator: In|!operator: Exists, values: [a]|!operator: Gt, values: ["1"]»}'
selector: '{«matchLabels: {@labelKey: @labelValue}|matchExpressions: [@requirement]|matchLabels: {app: web}|»}'
nodeTerm: '{«matchExpressions: [«@requirement|{key: cores, operator: «Gt|Lt», values: [«"1"|!"1", "2"|!a»]}»]|
  matchFields: [{key: «metadata.name|!spec.unschedulable», operator: «In|NotIn|!Exists», values: [«a|!a, b|!Bad_Name»]}]»}'
podTerm: '{topologyKey: «zone|kubernetes.io/hostname|!""|!"bad key"», «labelSelector: @selector|labelSelector: @selector|», «namespaces: [@name]||»,
  «namespaceSelector: @selector||», «matchLabelKeys: [@labelKey]||», «mismatchLabelKeys: [@labelKey]||»}'

httpGet: 'httpGet: {port: @portOrName, «path: /ready», «scheme: «HTTPS|!https»||», «host: a||», «httpHeaders: [{name: «X-A|!"bad name"», value: a}]||»}'
handler: '«exec: {command: [«a|a|!»]}|@httpGet|tcpSocket: {port: @portOrName}»'
fieldRef: 'fieldRef: {«apiVersion: «v1|!v2»||», fieldPath: «metadata.name|metadata.uid|spec.nodeName|status.podIPs|status.hostIPs|metadata.labels|
  "metadata.labels[''app'']"|"metadata.annotations[''A.b/c'']"|!"metadata.labels[''bad key'']"|!spec.host|!status.phase|!spec.nothing»}'
resourceFieldRef: 'resourceFieldRef: {«containerName: app», resource: «limits.cpu|requests.memory|limits.ephemeral-storage|limits.hugepages-2Mi|!limits.gpu»,
  «divisor: «"1"|1m|1Mi|!"3"»»}'
keyItems: '«items: [{key: «a|b|!""», path: @relativePath, «mode: @mode»}]»'
downwardItems: 'items: [{path: @relativePath, «@fieldRef|@resourceFieldRef», «mode: @mode||»}]'
secretRef: '«secretRef: {name: @name}»'
profile: '{«type: RuntimeDefault|type: Unconfined|type: Localhost, localhostProfile: «a|b|!/a|!../a|!" a"|!""»|!type: Localhost|!type: Default»}'
windowsOptions: 'windowsOptions: {«hostProcess: @bool|hostProcess: true|runAsUserName: «user|"domain\\user"|!"a\\b\\c"|!"a:b"|!"..."|!""»|
  gmsaCredentialSpecName: @name|gmsaCredentialSpec: «a|!""»»}'
claimSpec: '«accessModes: [«ReadWriteOnce|ReadWriteMany|ReadWriteOncePod|ReadWriteOnce, ReadOnlyMany|!ReadWriteOncePod, ReadWriteOnce|!Write»]|
  resources: {«requests|requests|limits»: {storage: «1Gi|5Gi|!"0"»}}|storageClassName: «fast|slow|""|!Bad_Name»|volumeMode: «Block|Filesystem|!block»|
  volumeName: @name|selector: @selector|volumeAttributesClassName: @name|
  dataSource: {@dataSource}|dataSourceRef: {@dataSource, «namespace: @name||»}»'
dataSource: '«kind: PersistentVolumeClaim|apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot|apiGroup: «example.com|!Bad_Name», kind: Seed|!kind: Seed», name: @name'
wholeClaimSpec: '{accessModes: [«ReadWriteOnce|!Write»], resources: {requests: {storage: «1Gi|5Gi|!"0"»}}, «storageClassName: «fast|!Bad_Name»|volumeMode: Block|dataSource: {@dataSource}|»}'
backend: '{«service: {name: «web|!1st», port: {«number: @port|name: «http|!Bad_Name»»}}|resource: {«apiGroup: «example.com|!Bad_Name»», kind: «Bucket|!""», name: «a|!a/b»}»}'
host: '«a.example.com|b.example.com|"*.example.com"|!192.0.2.1|!"a.*.com"|!Bad_Name»'
metric: 'metric: {name: «load|!""|!a/b», «selector: @selector||»}'
metricTarget: 'target: {«type: Utilization, averageUtilization: «80|!0»|type: AverageValue, averageValue: «"1"|!"0"»|type: Value, value: «"1"|!"-1"»|!type: Value|
  !type: Utilization, averageUtilization: 80, averageValue: "1"»}'

# Values for any field, chosen by its type.
anyString: '«""|a|b|app|data|http|"1"|a.b|A_b|"a b"|" a"|/a|a/b|../a|"a:b"|"a=b"|"*"|192.0.2.1|example.com/a|
  a123456789b123456789c123456789d123456789e123456789f123456789g123»'
anyInteger: '«-1|0|0|1|1|2|10|101|256|3601|65536|100001|2147483647»'
anyQuantity: '«"0"|"-1"|100u|1m|500m|"1"|"3"|2Mi|3Mi|1Gi»'
