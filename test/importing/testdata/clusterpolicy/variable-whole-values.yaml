apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: variable-whole-values
spec:
  rules:
    - name: variable-whole-values
      match:
        any:
          - resources:
              kinds: [Deployment]
      mutate:
        patchStrategicMerge:
          metadata:
            labels: "{{ request.object.spec.template.metadata.labels }}"
          spec:
            +(minReadySeconds): "{{ request.object.spec.replicas || `1` }}"
