apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: variable-in-key
spec:
  rules:
    - name: variable-in-key
      match:
        any:
          - resources:
              kinds: [ConfigMap]
      mutate:
        patchStrategicMerge:
          metadata:
            labels:
              "in.example.com/{{ request.namespace }}": "true"
