# Pins the images of one registry to the digests that their tags have now, so that a container
# that restarts runs the same code. The chart needs the host in registries.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: pin-digests
spec:
  match:
    kinds: [Pod]
  steps:
    - target: Containers
      containers:
        types: [App, Init, Sidecar, Ephemeral]
        images: ["registry.example.com/*"]
      set:
        image:
          $cel: images.resolve(self.image)
