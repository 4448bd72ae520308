# Gives every container the variables in a ConfigMap. Later sources win, so this
# one goes first; it is optional, so a namespace without it can still run pods.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: env-from-config-map
spec:
  match:
    kinds: [Workloads, Pod]
  steps:
    - target: Containers
      containers:
        types: [App, Init, Sidecar]
      position: First
      default:
        envFrom:
          - configMapRef:
              name: cluster-env
              optional: true
