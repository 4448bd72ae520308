# Kyverno takes a container's ALL away.
differs: {keepsItems: [drop]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: list-wiped-drops
spec:
  rules:
    - name: list-wiped-drops
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            containers:
              - (name): "*"
                securityContext:
                  capabilities:
                    drop: [NET_RAW]
