differs: {keepsOrder: [containers]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: anchor-name-negated
spec:
  rules:
    - name: anchor-name-negated
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            containers:
              - (name): "!*-proxy"
                (image): "docker.io/* | nginx*"
                terminationMessagePolicy: FallbackToLogsOnError
