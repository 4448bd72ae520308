# Pulls every image from one registry, by the same path, tag and digest.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: replace-registry
spec:
  match:
    kinds: [Workloads, Pod]
  steps:
    - target: Containers
      containers:
        types: [App, Init, Sidecar]
      set:
        image:
          $cel: images.withRegistry(self.image, 'registry.example.com')
