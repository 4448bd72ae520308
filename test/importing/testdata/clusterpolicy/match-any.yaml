apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: match-any
spec:
  rules:
    - name: match-any
      match:
        any:
          - resources: {kinds: [Service], namespaces: [shop]}
          - resources:
              kinds: [ConfigMap, Service]
              selector: {matchLabels: {env: prod}}
          - resources: {kinds: [Namespace], names: ["team-*"]}
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              matched: "true"
