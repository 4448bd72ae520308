differs: {keepsOrder: [containers]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: anchor-deep-in-item
spec:
  rules:
    - name: anchor-deep-in-item
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            containers:
              - (name): "*"
                securityContext:
                  (runAsUser): 0
                  runAsNonRoot: false
