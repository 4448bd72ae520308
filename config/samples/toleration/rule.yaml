# Tolerates the spot taint, unless the pod has its own toleration for that key.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: toleration
spec:
  match:
    kinds: [Workloads, Pod]
  steps:
    - target: Pod
      when: self.spec.?tolerations.orValue([]).all(t, t.?key.orValue('') != 'example.com/spot')
      default:
        spec:
          tolerations:
            - key: example.com/spot
              operator: Exists
              effect: NoSchedule
