# Makes each container's root file system read-only, unless it says otherwise.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: read-only-root
spec:
  onError: Deny
  match:
    kinds: [Workloads, Pod]
    os: linux
  steps:
    - target: Containers
      containers:
        types: [App, Init, Sidecar, Ephemeral]
      default:
        securityContext:
          readOnlyRootFilesystem: true
