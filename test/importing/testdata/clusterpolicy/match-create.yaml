apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: match-create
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
          - resources: {kinds: [ConfigMap], operations: [UPDATE]}
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              on-update: "true"
