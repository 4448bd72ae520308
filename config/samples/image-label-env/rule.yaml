# Tells each container the commit that its image was built from, if the image has that
# label. The chart needs the host in registries.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: image-label-env
spec:
  match:
    kinds: [Pod]
  steps:
    - target: Containers
      containers:
        images: ["registry.example.com/*"]
      when: "'org.opencontainers.image.revision' in images.labels(self.image)"
      default:
        env:
          - name: GIT_COMMIT
            value:
              $cel: images.labels(self.image)['org.opencontainers.image.revision']
