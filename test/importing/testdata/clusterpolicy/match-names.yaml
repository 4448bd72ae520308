apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: match-names
spec:
  rules:
    - name: match-names
      match:
        any:
          - resources:
              kinds: [Pod]
              names: ["web*", "d?", api]
              namespaces: [shop, "prod-*"]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              matched: "true"
