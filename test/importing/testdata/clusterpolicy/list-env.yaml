differs: {keepsOrder: [env]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: list-env
spec:
  rules:
    - name: list-env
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
                  - name: TZ
                    value: Europe/Oslo
                  - name: NODE_NAME
                    valueFrom:
                      fieldRef: {fieldPath: spec.nodeName}
