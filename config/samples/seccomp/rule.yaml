# Gives pods the container runtime's seccomp profile, unless they name one.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: seccomp
spec:
  onError: Deny
  match:
    kinds: [Workloads, Pod]
    os: linux
  steps:
    - target: Pod
      default:
        spec:
          securityContext:
            seccompProfile:
              type: RuntimeDefault
