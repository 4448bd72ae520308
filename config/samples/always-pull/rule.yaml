# Makes the registry check a pod's credentials on every start. It takes set: the
# API server fills in a pull policy before any rule sees the container.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: always-pull
spec:
  onError: Deny
  match:
    kinds: [Pod]
  steps:
    - target: Containers
      containers:
        types: [App, Init, Sidecar, Ephemeral]
      set:
        imagePullPolicy: Always
