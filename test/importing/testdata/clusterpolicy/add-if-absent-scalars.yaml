apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: add-if-absent-scalars
spec:
  rules:
    - name: add-if-absent-scalars
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            +(automountServiceAccountToken): false
            +(priorityClassName): low
            securityContext:
              +(fsGroup): 2000
              +(runAsGroup): 3000
