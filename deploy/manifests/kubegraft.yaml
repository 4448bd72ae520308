# Rendered from the Helm chart by make generate. Do not edit.
apiVersion: v1
kind: Namespace
metadata:
  name: kubegraft-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: kubegraft
  namespace: "kubegraft-system"
  labels:
    app.kubernetes.io/name: "kubegraft"
    app.kubernetes.io/instance: "kubegraft"
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: "kubegraft"
      app.kubernetes.io/instance: "kubegraft"

---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kubegraft
  namespace: "kubegraft-system"
  labels:
    app.kubernetes.io/name: "kubegraft"
    app.kubernetes.io/instance: "kubegraft"
    app.kubernetes.io/version: "0.1.0"
---
# The server shows each preset and rule as a Mutation, which no server runs. This role
# owns those mirrors, so they go on an uninstall, or a rollback to a release without them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubegraft-mirrors
  labels:
    app.kubernetes.io/name: "kubegraft"
    app.kubernetes.io/instance: "kubegraft"
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [kubegraft-mirrors]
    verbs: [get]
  # A mirror is deleted after its name has left the values, so this cannot be limited by name.
  - apiGroups: [kubegraft.io]
    resources: [mutations]
    verbs: [delete]
  # The server creates them by server-side apply, which can be limited to these names.
  - apiGroups: [kubegraft.io]
    resources: [mutations]
    resourceNames: ["dns-single-request-reopen"]
    verbs: [create, patch]
---
# All that `kubectl get mutations`, `kubegraft explain` and `kubegraft audit` read of
# kubegraft itself. It is bound to nobody.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubegraft-view
  labels:
    app.kubernetes.io/instance: kubegraft
    app.kubernetes.io/name: kubegraft
    app.kubernetes.io/version: 0.1.0
rules:
  - apiGroups: [kubegraft.io]
    resources: [mutations]
    verbs: [get, list, watch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [kubegraft]
    verbs: [get]
  # A rule for a custom kind is compiled against its CRD, as it is in the server.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get]

---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubegraft
  labels:
    app.kubernetes.io/name: "kubegraft"
    app.kubernetes.io/instance: "kubegraft"
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [kubegraft.io]
    resources: [mutations]
    verbs: [list, watch]
  - apiGroups: [kubegraft.io]
    resources: [mutations/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list, watch]
  # A label that a rule adds must not take a Pod out of its controller's selector.
  # A Pod's workload may also have opted out of a rule.
  # The server also reads its own Deployment, which is to own what it creates.
  - apiGroups: [apps]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    verbs: [get]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [get]
  - apiGroups: [""]
    resources: [replicationcontrollers]
    verbs: [get]
  # A rule for a Binding must know the labels and annotations that its Pod has.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get]
  # Only the API server's metrics tell which feature gates are off.
  - nonResourceURLs: [/metrics]
    verbs: [get]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [kubegraft]
    verbs: [list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kubegraft-mirrors
  labels:
    app.kubernetes.io/name: "kubegraft"
    app.kubernetes.io/instance: "kubegraft"
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kubegraft-mirrors
subjects:
  - kind: ServiceAccount
    name: kubegraft
    namespace: "kubegraft-system"

---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kubegraft
  labels:
    app.kubernetes.io/name: "kubegraft"
    app.kubernetes.io/instance: "kubegraft"
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kubegraft
subjects:
  - kind: ServiceAccount
    name: kubegraft
    namespace: "kubegraft-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kubegraft
  namespace: "kubegraft-system"
  labels:
    app.kubernetes.io/name: "kubegraft"
    app.kubernetes.io/instance: "kubegraft"
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [kubegraft]
    verbs: [get, update]
  # The server creates this by server-side apply, which can be limited to one name.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [kubegraft-ca]
    verbs: [list, watch, create, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kubegraft
  namespace: "kubegraft-system"
  labels:
    app.kubernetes.io/name: "kubegraft"
    app.kubernetes.io/instance: "kubegraft"
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kubegraft
subjects:
  - kind: ServiceAccount
    name: kubegraft
    namespace: "kubegraft-system"

---
apiVersion: v1
kind: Service
metadata:
  name: kubegraft
  namespace: "kubegraft-system"
  labels:
    app.kubernetes.io/name: "kubegraft"
    app.kubernetes.io/instance: "kubegraft"
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: "kubegraft"
    app.kubernetes.io/instance: "kubegraft"
  ports:
    - name: webhook
      port: 443
      targetPort: webhook
      appProtocol: https
    - name: metrics
      port: 9444
      targetPort: metrics
      appProtocol: http

---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kubegraft
  namespace: "kubegraft-system"
  labels:
    app.kubernetes.io/name: "kubegraft"
    app.kubernetes.io/instance: "kubegraft"
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: "kubegraft"
      app.kubernetes.io/instance: "kubegraft"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: kubegraft
        app.kubernetes.io/name: kubegraft
        app.kubernetes.io/version: 0.1.0
    spec:
      serviceAccountName: kubegraft
      # The delay, and then the longest that a review can take.
      terminationGracePeriodSeconds: 40
      nodeSelector:
        kubernetes.io/os: linux
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: "kubegraft"
                    app.kubernetes.io/instance: "kubegraft"
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: "kubegraft"
              app.kubernetes.io/instance: "kubegraft"
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: "kubegraft"
              app.kubernetes.io/instance: "kubegraft"
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: kubegraft
          image: "kubegraft:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - --cluster
            - --name=kubegraft
            - --namespace=kubegraft-system
            - --listen=:9443
            - --metrics-bind-address=:9444
            - --health-probe-bind-address=:9445
            - --shutdown-delay=5s
            - --opt-out-label=kubegraft.io/ignore
            - --log-level=info
            - --preset=dns-single-request-reopen
          ports:
            - name: webhook
              containerPort: 9443
            - name: metrics
              containerPort: 9444
            - name: health
              containerPort: 9445
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 100m
              memory: 96Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          # A server that cannot start is explained by `kubectl describe pod`.
          terminationMessagePolicy: FallbackToLogsOnError

---
# The server writes rules, caBundle, the matchConditions named kubegraft.io/*, and
# the annotations kubegraft.io/retained-resources and kubegraft.io/installation.
# They are left out here so that no upgrade conflicts with them or wipes them.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: kubegraft
  labels:
    app.kubernetes.io/name: "kubegraft"
    app.kubernetes.io/instance: "kubegraft"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    admissions.enforcer/disabled: "true"
webhooks:
  - name: mutate.kubegraft.io
    clientConfig:
      service:
        name: kubegraft
        namespace: "kubegraft-system"
        path: /mutate
        port: 443
    admissionReviewVersions: [v1]
    # A rule's failure, and its count in Audit mode, are written to its status.
    sideEffects: NoneOnDryRun
    reinvocationPolicy: IfNeeded
    matchPolicy: Equivalent
    failurePolicy: Ignore
    timeoutSeconds: 5
    # kubegraft's own Pods must be able to start while it is down.
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kubegraft-system
      - key: kubegraft.io/ignore
        operator: NotIn
        values:
        - "true"
    objectSelector:
      matchExpressions:
      - key: kubegraft.io/ignore
        operator: NotIn
        values:
        - "true"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: kubegraft
  labels:
    app.kubernetes.io/name: "kubegraft"
    app.kubernetes.io/instance: "kubegraft"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    admissions.enforcer/disabled: "true"
webhooks:
  - name: validate.kubegraft.io
    clientConfig:
      service:
        name: kubegraft
        namespace: "kubegraft-system"
        path: /validate
        port: 443
    admissionReviewVersions: [v1]
    sideEffects: None
    # Rules must stay editable while kubegraft is down. A bad one that gets in does not run.
    failurePolicy: Ignore
    timeoutSeconds: 10
    rules:
      - apiGroups: [kubegraft.io]
        apiVersions: [v1alpha1]
        resources: [mutations]
        operations: [CREATE, UPDATE]
        scope: Cluster
      # The ConfigMap of the chart's rules, so that an upgrade to a bad one fails.
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [configmaps]
        operations: [CREATE, UPDATE]
        scope: Namespaced
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: "kubegraft-system"
    matchConditions:
      - name: holds-rules
        expression: request.kind.kind != "ConfigMap" || request.?name.orValue("") == "kubegraft-rules"
      # The server's mirrors must not wait for its own Service, or be judged by an older replica.
      - name: not-the-server
        expression: request.userInfo.username != "system:serviceaccount:kubegraft-system:kubegraft"
