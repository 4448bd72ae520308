apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: anchor-negated
spec:
  rules:
    - name: anchor-negated
      match:
        any:
          - resources:
              kinds: [ConfigMap, Secret]
      mutate:
        patchStrategicMerge:
          metadata:
            labels:
              (tier): "!db"
            annotations:
              (owner): "?*"
              backup: nightly
