apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: anchor-gates-rule
spec:
  rules:
    - name: anchor-gates-rule
      match:
        any:
          - resources:
              kinds: [Service]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              example.com/internal: "true"
          spec:
            (type): LoadBalancer
            externalTrafficPolicy: Local
