# Runs pods as an ordinary user. In a pod where anything asks for root, runAsNonRoot
# stands back, since it would keep the pod from starting.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: pod-user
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
            runAsUser: 1000
            runAsGroup: 3000
            fsGroup: 2000
            runAsNonRoot: true
