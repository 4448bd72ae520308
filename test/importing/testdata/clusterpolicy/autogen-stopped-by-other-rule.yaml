apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: autogen-stopped-by-other-rule
spec:
  rules:
    - name: merge
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              merged: "true"
    - name: patch
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchesJson6902: |-
          - op: add
            path: /spec/enableServiceLinks
            value: false
