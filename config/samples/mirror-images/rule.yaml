# Pulls every image through one mirror, which keeps each registry's images under
# that registry's name. Istio's placeholder auto, and what is no image at all,
# are left for the webhook or the controller that fills them in.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: mirror-images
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
          $cel: images.mirror(self.image, 'mirror.example.com')
