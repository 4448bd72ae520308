apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: custom-kind
spec:
  rules:
    - name: custom-kind
      match:
        any:
          - resources:
              kinds: [example.com/v1/Widget]
      mutate:
        patchStrategicMerge:
          spec:
            (enabled): true
            +(color): grey
            size: 2
            tags: [checked]
            settings:
              +(mode): safe
