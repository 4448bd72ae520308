apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: anchor-global-in-map
spec:
  rules:
    - name: anchor-global-in-map
      match:
        any:
          - resources:
              kinds: [Service]
      mutate:
        patchStrategicMerge:
          metadata:
            labels:
              <(app): "web*"
              exposed: "true"
