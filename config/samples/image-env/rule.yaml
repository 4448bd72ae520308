# Tells each container which image it runs.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: image-env
spec:
  match:
    kinds: [Workloads, Pod]
  steps:
    - target: Containers
      set:
        env:
          - name: CONTAINER_IMAGE
            value:
              $cel: self.image
