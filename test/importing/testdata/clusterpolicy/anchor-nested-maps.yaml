apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: anchor-nested-maps
spec:
  rules:
    - name: anchor-nested-maps
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          metadata:
            (annotations):
              (example.com/inject): enabled
          spec:
            hostAliases:
              - ip: 10.0.0.53
                hostnames: [resolver.internal]
