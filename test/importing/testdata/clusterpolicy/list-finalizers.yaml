apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: list-finalizers
spec:
  rules:
    - name: list-finalizers
      match:
        any:
          - resources:
              kinds: [ConfigMap, PersistentVolumeClaim]
      mutate:
        patchStrategicMerge:
          metadata:
            finalizers: [example.com/keep]
