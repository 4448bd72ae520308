# Keeps API tokens out of pods that name no ServiceAccount of their own.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: no-default-token
spec:
  match:
    kinds: [ServiceAccount]
    names: [default]
  steps:
    - set:
        automountServiceAccountToken: false
