# Runs Pods on the Karpenter capacity type that their namespace's label names.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: capacity-type
spec:
  match:
    kinds: [Pod]
    namespaceSelector:
      matchExpressions:
        - key: capacity-type
          operator: In
          values: [spot, on-demand]
  steps:
    - set:
        spec:
          nodeSelector:
            karpenter.sh/capacity-type:
              $cel: namespaceObject.metadata.labels['capacity-type']
