# Adds entries to the node selector, and keeps the others.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: node-selector
spec:
  match:
    kinds: [Pod]
  steps:
    - target: Pod
      set:
        spec:
          nodeSelector:
            example.com/pool: general
            kubernetes.io/arch: amd64
