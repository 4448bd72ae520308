apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: anchor-on-boolean
spec:
  rules:
    - name: anchor-on-boolean
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            (hostNetwork): true
            dnsPolicy: ClusterFirstWithHostNet
