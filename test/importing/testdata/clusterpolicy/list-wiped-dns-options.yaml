differs: {keepsItems: [options]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: list-wiped-dns-options
spec:
  rules:
    - name: list-wiped-dns-options
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            dnsConfig:
              options:
                - {name: ndots, value: "2"}
