apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: exclude-any
spec:
  rules:
    - name: exclude-any
      match:
        any:
          - resources:
              kinds: [Service, ConfigMap]
      exclude:
        any:
          - resources: {namespaces: [kube-system, "team-*"]}
          - resources: {kinds: [Service], names: ["*-canary*"]}
          - resources:
              selector: {matchLabels: {env: dev}}
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              matched: "true"
