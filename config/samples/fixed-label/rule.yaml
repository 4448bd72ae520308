# Puts one label on objects of several kinds, whatever value they came with.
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
