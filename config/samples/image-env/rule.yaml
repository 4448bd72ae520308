# Tells each container which image it runs. A Pod's variables cannot change, so one
# whose image is changed in place keeps the value that it was created with.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: image-env
spec:
  match:
    kinds: [Pod]
  steps:
    - target: Containers
      set:
        env:
          - name: CONTAINER_IMAGE
            value:
              $cel: self.image
