apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: rules-in-order
spec:
  rules:
    - name: zz-first
      match:
        any:
          - resources:
              kinds: [Service]
      mutate:
        patchStrategicMerge:
          metadata:
            labels:
              +(tier): front
    - name: aa-second
      match:
        any:
          - resources:
              kinds: [Service]
      mutate:
        patchStrategicMerge:
          metadata:
            labels:
              +(tier): back
              +(env): dev
