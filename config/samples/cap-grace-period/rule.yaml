# Gives a pod at most a minute to stop, so that it cannot hold up a node drain.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: cap-grace-period
spec:
  match:
    kinds: [Workloads, Pod]
    when: pod.spec.?terminationGracePeriodSeconds.orValue(30) > 60
  steps:
    - target: Pod
      set:
        spec:
          terminationGracePeriodSeconds: 60
