apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: autogen-mixed-kinds
spec:
  rules:
    - name: mixed-kinds
      match:
        any:
          - resources:
              kinds: [Pod, Deployment]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              matched: "true"
