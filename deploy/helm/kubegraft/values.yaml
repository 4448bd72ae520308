image:
  # No image is published: build one with `make image` and name it here.
  repository: kubegraft
  # The chart's appVersion if empty.
  tag: ""
  # Such as sha256:…; it pins the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Built-in rules to run; `kubegraft presets` lists them. [] runs none.
presets:
  - dns-single-request-reopen

# Your own rules, as a map from a name to the spec of a Mutation. They work on
# first install, and no text in them is treated as a template.
rules: {}
#  team-label:
#    match:
#      kinds: [Deployment]
#    steps:
#      - default:
#          metadata:
#            labels:
#              team: platform

lookups:
  # The kinds that rules may look up, as Kind or group/Kind. kubegraft is granted
  # get, list and watch on each in every namespace, and whoever can write a rule
  # can then read them. A rule sees only a Secret's name, labels and resourceVersion.
  kinds: []
  #  - ConfigMap
  #  - example.com/Team
  #  # A custom kind whose resource is not its regular plural:
  #  - {kind: example.com/Person, resource: people}

reconciler:
  # Run a second Deployment, which brings stored objects in line with the rules
  # that have spec.existing. It has an account of its own, and never deletes.
  enabled: false
  # The kinds that it may read and patch in every namespace, written as in
  # lookups.kinds, or Workloads. To restart workloads for a rule that matches
  # Pods, list Pod and the kinds of those workloads.
  kinds: []
  #  - Deployment
  #  - Namespace
  # How often it looks at every object although nothing has changed.
  resync: 1h
  # How long a rollout may go without another Pod being updated, before it counts as failed.
  rolloutTimeout: 10m
  # If empty, those of the webhook.
  resources: {}

# The only hosts that images.resolve, images.labels and images.annotations may
# call, as HOST or HOST:PORT. List a registry's token service and the host of its
# blobs too, if those are others. A rule that fails for want of one names it.
registries: []
#  - registry.example.com
#  - docker.io
#  - auth.docker.io

# These objects must be in the release's namespace. A change to them needs no restart.
registryAccess:
  # The name of a Secret of the type kubernetes.io/dockerconfigjson.
  pullSecret: ""
  # The name of a ConfigMap with CAs to trust besides the public ones, and its key.
  caConfigMap: ""
  caKey: ca.crt

webhook:
  # What a write does when kubegraft cannot be reached: Ignore lets it through
  # unchanged, and Fail refuses it.
  failurePolicy: Ignore
  timeoutSeconds: 5
  # Namespaces that are never sent, besides kube-system and the release's own.
  excludeNamespaces: []
  # An object, a pod template or a namespace that has this label set to "true" is
  # left alone. "" allows no opting out.
  optOutLabel: kubegraft.io/ignore
  # Further label selectors, and CEL conditions, that a write must meet to be sent.
  namespaceSelector: {}
  objectSelector: {}
  matchConditions: []
  # Spare the call for an object whose labels no rule selects. A rule then misses
  # a label that a later webhook adds.
  filterByLabels: false
  # Annotations for both webhook configurations.
  annotations:
    # AKS would otherwise rewrite namespaceSelector, and then Helm 4 cannot upgrade.
    admissions.enforcer/disabled: "true"

# By default the replicas make their own CA and certificates, and renew them.
certificates:
  certManager:
    # Have cert-manager issue the certificate and inject its CA.
    enabled: false
    # Your own issuer, such as {kind: ClusterIssuer, name: internal}. It must
    # fill in ca.crt. If empty, the chart makes a CA.
    issuerRef: {}
  # A Secret of your own with tls.crt and tls.key for NAME.NAMESPACE.svc, and
  # with ca.crt unless you give caBundle.
  existingSecret: ""
  # The PEM text of existingSecret's CA, if that has no ca.crt.
  caBundle: ""
  # The PEM text of a CA. Only clients with a certificate from it may connect,
  # so give the API server one first.
  clientCA: ""

crds:
  # Install and upgrade the Mutation CRD. Uninstalling keeps it, and your Mutations.
  enabled: true

# The ClusterRole NAME-view lets its holder read the rules and their status. It is bound to nobody.
viewRole:
  # Such as rbac.authorization.k8s.io/aggregate-to-view: "true".
  labels: {}

replicaCount: 2

autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 6
  targetCPUUtilizationPercentage: 70

podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

# docs/performance.md has the measurements behind these, under "Sizing".
resources:
  requests:
    # About 100 writes of a typical Deployment a second.
    cpu: 100m
    # The sum of what 1,000 namespaces and lookups among 10,000 small objects take.
    memory: 96Mi
  # No CPU limit: throttling a webhook slows every write in the cluster.
  limits:
    # Room for several of the largest legal reviews at once.
    memory: 512Mi

# The container's ports. The Service always listens on 443.
ports:
  webhook: 9443
  metrics: 9444
  health: 9445

# Use the node's network, for a control plane that cannot reach Pod addresses.
# All three ports must then be free on the nodes.
hostNetwork: false

# How long a stopping replica goes on serving while traffic moves away from it.
shutdownDelaySeconds: 5

# info, debug (which logs every review, never its contents) or error.
logLevel: info

serviceMonitor:
  # Needs the Prometheus operator, as prometheusRule does.
  enabled: false
  interval: 30s
  labels: {}

prometheusRule:
  enabled: false
  labels: {}

dashboard:
  # Put a Grafana dashboard in a ConfigMap, for Grafana's sidecar to load.
  enabled: false
  # A namespace that the sidecar watches; the release's if empty.
  namespace: ""
  # The labels that the sidecar looks for; grafana_dashboard: "1" if empty.
  labels: {}
  # Such as the one from which the sidecar takes the folder.
  annotations: {}

networkPolicy:
  # Close every port but the webhook's and the metrics'. Egress is left open,
  # for the API server and for registries.
  enabled: false
  # NetworkPolicy peers that may connect to each; [] admits anyone.
  webhookFrom: []
  metricsFrom: []

nameOverride: ""
fullnameOverride: ""
podAnnotations: {}
podLabels: {}
# With failurePolicy Fail, choose a high one, so that a full cluster still has room.
priorityClassName: ""
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
# If empty, replicas prefer different nodes.
affinity: {}
# If empty, replicas of one version are spread over nodes and zones.
topologySpreadConstraints: []
extraEnv: []

podSecurityContext:
  runAsNonRoot: true
  # On OpenShift, set these two to null.
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile:
    type: RuntimeDefault

securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
