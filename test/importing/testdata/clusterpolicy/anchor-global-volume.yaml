apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: anchor-global-volume
spec:
  rules:
    - name: anchor-global-volume
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              +(example.com/evictable): "true"
          spec:
            volumes:
              - <(emptyDir): {}
