differs: {keepsItems: [envFrom]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: list-wiped-env-from
spec:
  rules:
    - name: list-wiped-env-from
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            containers:
              - (name): "*"
                envFrom:
                  - configMapRef: {name: shared}
