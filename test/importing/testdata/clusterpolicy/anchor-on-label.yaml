apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: anchor-on-label
spec:
  rules:
    - name: anchor-on-label
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          metadata:
            labels:
              (env): "prod* | staging"
          spec:
            +(priorityClassName): high
