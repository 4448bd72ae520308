# Adds a pull secret to pods that have an image from the private registry.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: pull-secret
spec:
  match:
    kinds: [Workloads, Pod]
    when: >-
      (pod.spec.containers + pod.spec.?initContainers.orValue([]))
      .exists(c, c.image.startsWith('registry.example.com/'))
  steps:
    - target: Pod
      default:
        spec:
          imagePullSecrets:
            - name: registry-example-com
