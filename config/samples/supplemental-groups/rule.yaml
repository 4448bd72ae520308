# Gives a pod extra groups if it lists none. Without the condition, they would be
# added to the pod's own.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: supplemental-groups
spec:
  match:
    kinds: [Workloads, Pod]
    os: linux
    when: '!pod.spec.?securityContext.?supplementalGroups.hasValue()'
  steps:
    - target: Pod
      default:
        spec:
          securityContext:
            supplementalGroups: [4000, 4001]
