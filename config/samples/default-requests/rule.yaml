# Gives containers CPU and memory requests. A container with a limit is left alone,
# so that Kubernetes takes its request from the limit, in a template as in a Pod.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: default-requests
spec:
  match:
    kinds: [Workloads, Pod]
  steps:
    - target: Containers
      when: '!self.?resources.?limits.?cpu.hasValue()'
      default:
        resources:
          requests:
            cpu: 100m
    - target: Containers
      when: '!self.?resources.?limits.?memory.hasValue()'
      default:
        resources:
          requests:
            memory: 128Mi
