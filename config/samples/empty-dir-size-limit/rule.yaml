# Limits each emptyDir volume that has no limit of its own.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: empty-dir-size-limit
spec:
  match:
    kinds: [Workloads, Pod]
  steps:
    - target: Pod
      each: spec.volumes
      when: has(self.emptyDir)
      default:
        emptyDir:
          sizeLimit: 1Gi
