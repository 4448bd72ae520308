update: true
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: match-update
spec:
  rules:
    - name: on-create
      match:
        any:
          - resources: {kinds: [ConfigMap], operations: [CREATE]}
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              on-create: "true"
    - name: on-update
      match:
        any:
          - resources: {kinds: [ConfigMap]}
      preconditions:
        all:
          - {key: "{{ request.operation || 'BACKGROUND' }}", operator: Equals, value: UPDATE}
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              on-update: "true"
