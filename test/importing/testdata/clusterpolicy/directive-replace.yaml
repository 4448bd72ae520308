apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: directive-replace
spec:
  rules:
    - name: directive-replace
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            nodeSelector:
              $patch: replace
              pool: general
