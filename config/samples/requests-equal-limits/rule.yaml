# Reserves all the memory and ephemeral storage that a container may use. A missing
# limit is taken from the request; then the request is raised to the limit. A pod
# with resources of its own shares them among its containers, and is left alone.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: requests-equal-limits
spec:
  match:
    kinds: [Pod]
    when: '!pod.spec.?resources.hasValue()'
  steps:
    - target: Containers
      default:
        resources:
          limits:
            memory:
              $cel: self.?resources.?requests.?memory
            ephemeral-storage:
              $cel: self.?resources.?requests[?'ephemeral-storage']
    - target: Containers
      set:
        resources:
          requests:
            memory:
              $cel: self.?resources.?limits.?memory
            ephemeral-storage:
              $cel: self.?resources.?limits[?'ephemeral-storage']
