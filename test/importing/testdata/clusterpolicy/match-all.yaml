apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: match-all
spec:
  rules:
    - name: match-all
      match:
        all:
          - resources:
              kinds: [Deployment, StatefulSet]
              selector:
                matchExpressions:
                  - {key: tier, operator: NotIn, values: [db]}
                  - {key: app, operator: Exists}
          - resources:
              kinds: [apps/v1/Deployment]
              namespaces: ["prod-*", shop, default]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              matched: "true"
