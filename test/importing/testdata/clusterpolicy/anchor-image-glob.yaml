differs: {keepsOrder: [containers]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: anchor-image-glob
spec:
  rules:
    - name: anchor-image-glob
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            containers:
              - (image): "*:latest | !*:*"
                imagePullPolicy: Always
