apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: exclude-all
spec:
  rules:
    - name: exclude-all
      match:
        any:
          - resources:
              kinds: [Secret]
      exclude:
        all:
          - resources: {namespaces: [shop, default]}
          - resources:
              selector:
                matchExpressions: [{key: team, operator: Exists}]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              matched: "true"
