apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: precondition-old-form
spec:
  rules:
    - name: precondition-old-form
      match:
        any:
          - resources:
              kinds: [ConfigMap]
      preconditions:
        - key: "{{ request.object.metadata.labels.env || 'none' }}"
          operator: In
          value: [prod, dev, none]
        - key: "{{ request.object.metadata.name }}"
          operator: NotIn
          value: [settings, "test-*"]
      mutate:
        patchStrategicMerge:
          data:
            +(mode): strict
