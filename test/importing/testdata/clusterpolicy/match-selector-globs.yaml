apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: match-selector-globs
spec:
  rules:
    - name: match-selector-globs
      match:
        any:
          - resources:
              kinds: [Pod]
              selector: {matchLabels: {app: "w*"}}
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              matched: "true"
