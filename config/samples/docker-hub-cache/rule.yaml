# Pulls Docker Hub's images, however they are spelt, through a proxy cache.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: docker-hub-cache
spec:
  match:
    kinds: [Workloads, Pod]
  steps:
    - target: Containers
      containers:
        types: [App, Init, Sidecar]
      when: images.registry(self.image) == 'docker.io'
      set:
        image:
          $cel: images.withRegistry(self.image, 'harbor.example.com/hub')
