differs: {eachItemAlone: [containers], keepsOrder: [containers, env]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: anchor-in-nested-list
spec:
  rules:
    - name: anchor-in-nested-list
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            containers:
              - (name): "*"
                env:
                  - (name): LOG_LEVEL
                    (value): "*"
                    value: info
