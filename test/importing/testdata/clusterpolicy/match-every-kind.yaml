apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: match-every-kind
spec:
  background: false
  rules:
    - name: match-every-kind
      match:
        any:
          - resources: {kinds: ["*"], namespaces: [shop, default]}
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              matched: "true"
