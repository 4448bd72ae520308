differs: {keepsOrder: [initContainers]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: list-new-init-container
spec:
  rules:
    - name: list-new-init-container
      match:
        any:
          - resources:
              kinds: [Deployment, Job]
      mutate:
        patchStrategicMerge:
          spec:
            template:
              spec:
                initContainers:
                  - name: wait-for-network
                    image: busybox:1.36
                    command: [sleep, "2"]
