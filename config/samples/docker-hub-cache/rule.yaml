# Pulls Docker Hub's images, however they are spelt, through a proxy cache.
# Istio's placeholder auto, and what is no image at all, are left for
# the webhook or the controller that fills them in.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: docker-hub-cache
spec:
  match:
    kinds: [Pod]
  steps:
    - target: Containers
      containers:
        types: [App, Init, Sidecar, Ephemeral]
      when: >-
        self.?image.orValue('auto') != 'auto' && images.isValid(self.image)
        && images.registry(self.image) == 'docker.io'
      set:
        image:
          $cel: images.withRegistry(self.image, 'harbor.example.com/hub')
