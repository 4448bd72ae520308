differs: {eachItemAlone: [containers]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: add-if-absent-deep-in-items
spec:
  rules:
    - name: add-if-absent-deep-in-items
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            containers:
              - (name): "?*"
                resources:
                  requests:
                    +(cpu): 100m
                    +(memory): 32Mi
