# Keeps pods off reserved nodes. A node needs to satisfy only one of the terms,
# so the expression goes into every term; the first step makes one if there is none.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: node-affinity
spec:
  match:
    kinds: [Workloads, Pod]
  steps:
    - target: Pod
      default:
        spec:
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms: [{}]
    - target: Pod
      each: spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms
      default:
        matchExpressions:
          - key: example.com/pool
            operator: NotIn
            values: [reserved]
