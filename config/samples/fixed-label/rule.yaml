# Puts one label on objects of several kinds, whatever value they came with.
# A controller's Pod or ReplicaSet keeps a value of its own, which a selector may need.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: fixed-label
spec:
  match:
    kinds: [Workloads, Pod, Service, ConfigMap, Secret]
  steps:
    - set:
        metadata:
          labels:
            example.com/cluster: eu-west
