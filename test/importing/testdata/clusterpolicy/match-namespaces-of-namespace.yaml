apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: match-namespaces-of-namespace
spec:
  rules:
    - name: match-namespaces-of-namespace
      match:
        any:
          - resources: {kinds: [Namespace], namespaces: ["prod-*", shop]}
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              matched: "true"
