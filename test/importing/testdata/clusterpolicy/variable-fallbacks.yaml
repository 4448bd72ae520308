apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: variable-fallbacks
spec:
  rules:
    - name: variable-fallbacks
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              billed-to: "{{ request.object.metadata.labels.team || request.object.metadata.labels.\"example.com/owner\" || 'nobody' }}"
              place: "{{ request.namespace }}/{{ request.object.spec.serviceAccountName || 'default' }}"
              literal: \{{ not a variable }}
