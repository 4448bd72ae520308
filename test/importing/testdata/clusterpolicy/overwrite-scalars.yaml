apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: overwrite-scalars
spec:
  rules:
    - name: overwrite-scalars
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            enableServiceLinks: false
            priorityClassName: high
            nodeSelector:
              pool: spot
            securityContext:
              runAsUser: 1000
