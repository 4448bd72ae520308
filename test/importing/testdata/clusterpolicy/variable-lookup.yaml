apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: variable-lookup
spec:
  rules:
    - name: variable-lookup
      match:
        any:
          - resources:
              kinds: [ConfigMap]
      context:
        - name: pools
          variable:
            value: {prod: reserved, dev: spot}
      preconditions:
        all:
          - {key: "{{ to_boolean(request.object.metadata.labels.pooled || 'True') }}", operator: Equals, value: true}
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              pool: "{{ lookup(pools, request.object.metadata.labels.env || 'dev') || 'general' }}"
