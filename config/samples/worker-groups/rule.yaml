# Lets the worker groups of a RayCluster that ask for a GPU run on nodes with the GPU taint.
# The path stands for the template of every group, and match.when is judged on each of them.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: worker-groups
spec:
  match:
    kinds: [ray.io/RayCluster]
    when: pod.spec.containers.exists(c, c.?resources.?limits[?'nvidia.com/gpu'].hasValue())
  podTemplatePath: spec.workerGroupSpecs[*].template
  steps:
    - target: Pod
      default:
        spec:
          tolerations:
            - key: nvidia.com/gpu
              operator: Exists
              effect: NoSchedule
