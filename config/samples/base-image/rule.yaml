# Annotates a Pod with the base image of each container, where the image's manifest names
# one. A search can then find the Pods on an outdated base. The chart needs the host in registries.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: base-image
spec:
  match:
    kinds: [Pod]
  variables:
    - name: ours
      expression: >-
        (pod.spec.?initContainers.orValue([]) + pod.spec.containers)
        .filter(c, c.?image.orValue('').startsWith('registry.example.com/'))
  steps:
    - target: Pod
      set:
        metadata:
          annotations:
            $cel: >-
              variables.ours.transformMapEntry(i, c, {
                ?'base-image.example.com/' + c.name: images.annotations(c.image)[?'org.opencontainers.image.base.name']
              })
