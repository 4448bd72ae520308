apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: match-namespace-selector
spec:
  rules:
    - name: match-namespace-selector
      match:
        any:
          - resources:
              kinds: [Pod]
              namespaceSelector:
                matchExpressions:
                  - {key: team, operator: DoesNotExist}
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              matched: "true"
