differs: {eachItemAlone: [containers]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: add-if-absent-in-items
spec:
  rules:
    - name: add-if-absent-in-items
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            containers:
              - (name): "*"
                +(command): [/bin/start]
