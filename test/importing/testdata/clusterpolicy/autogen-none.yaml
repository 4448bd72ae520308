apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: autogen-none
  annotations:
    pod-policies.kyverno.io/autogen-controllers: none
spec:
  rules:
    - name: none
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              matched: "true"
