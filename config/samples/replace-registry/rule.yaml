# Pulls every image from one registry, by the same path, tag and digest.
# Istio's placeholder auto, and what is no image at all, are left for
# the webhook or the controller that fills them in.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: replace-registry
spec:
  match:
    kinds: [Pod]
  steps:
    - target: Containers
      containers:
        types: [App, Init, Sidecar, Ephemeral]
      when: self.?image.orValue('auto') != 'auto' && images.isValid(self.image)
      set:
        image:
          $cel: images.withRegistry(self.image, 'registry.example.com')
