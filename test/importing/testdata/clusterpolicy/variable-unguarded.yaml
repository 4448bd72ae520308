# Kyverno reports an error for a Service without the label.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: variable-unguarded
spec:
  rules:
    - name: variable-unguarded
      match:
        any:
          - resources:
              kinds: [Service]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              dashboard: https://dashboards.example.com/{{ request.object.metadata.labels.app }}
