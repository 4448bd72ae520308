apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: variable-here
spec:
  rules:
    - name: variable-here
      match:
        any:
          - resources:
              kinds: [ConfigMap]
      mutate:
        patchStrategicMerge:
          metadata:
            labels:
              app: "{{ to_upper('{{ @ }}') }}"
