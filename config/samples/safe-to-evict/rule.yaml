# Lets the cluster autoscaler remove a node although a Pod has local storage on it.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: safe-to-evict
spec:
  match:
    kinds: [Pod]
    when: pod.spec.?volumes.orValue([]).exists(v, has(v.emptyDir) || has(v.hostPath))
  steps:
    - default:
        metadata:
          annotations:
            cluster-autoscaler.kubernetes.io/safe-to-evict: "true"
