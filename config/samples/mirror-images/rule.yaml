# Pulls every image through one mirror, which keeps each registry's images under
# that registry's name.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: mirror-images
spec:
  match:
    kinds: [Workloads, Pod]
  steps:
    - target: Containers
      containers:
        types: [App, Init, Sidecar]
      set:
        image:
          $cel: images.mirror(self.image, 'mirror.example.com')
