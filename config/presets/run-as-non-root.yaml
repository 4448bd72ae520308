# Default runAsNonRoot to true in the pod's security context.
#
# It stands back from false, and from user 0. An image that runs as root will not start.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: run-as-non-root
spec:
  match:
    kinds: [Workloads, Pod]
  steps:
    - target: Pod
      default:
        spec:
          securityContext:
            runAsNonRoot: true
