# Gives each container a user, a group and runAsNonRoot. A container's value beats
# the pod's, so where the pod has chosen one, that is the default.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: container-user
spec:
  onError: Deny
  match:
    kinds: [Workloads, Pod]
    os: linux
  steps:
    - target: Containers
      containers:
        types: [App, Init, Sidecar, Ephemeral]
      default:
        securityContext:
          runAsUser:
            $cel: pod.spec.?securityContext.?runAsUser.orValue(1000)
          runAsGroup:
            $cel: pod.spec.?securityContext.?runAsGroup.orValue(3000)
          runAsNonRoot:
            $cel: >-
              pod.spec.?securityContext.?runAsNonRoot.orValue(
              self.?securityContext.?runAsUser.or(pod.spec.?securityContext.?runAsUser).orValue(1000) != 0)
