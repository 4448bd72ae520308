# Runs pods as an ordinary user. A pod in which anything asks for root gets no
# runAsNonRoot, which would keep it from starting.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: pod-user
spec:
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
    - target: Pod
      when: >-
        self.spec.securityContext.runAsUser != 0 &&
        (self.spec.containers + self.spec.?initContainers.orValue([]))
        .all(c, c.?securityContext.?runAsUser.orValue(1) != 0)
      default:
        spec:
          securityContext:
            runAsNonRoot: true
