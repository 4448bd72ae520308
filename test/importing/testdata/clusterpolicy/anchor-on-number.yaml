apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: anchor-on-number
spec:
  rules:
    - name: anchor-on-number
      match:
        any:
          - resources:
              kinds: [Deployment]
      mutate:
        patchStrategicMerge:
          metadata:
            labels:
              highly-available: "true"
          spec:
            (replicas): ">1"
