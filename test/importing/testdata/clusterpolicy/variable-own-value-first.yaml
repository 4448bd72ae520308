apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: variable-own-value-first
spec:
  rules:
    - name: variable-own-value-first
      match:
        any:
          - resources:
              kinds: [ConfigMap]
      mutate:
        patchStrategicMerge:
          metadata:
            labels:
              team: "{{ request.object.metadata.labels.team || request.object.metadata.labels.app }}"
