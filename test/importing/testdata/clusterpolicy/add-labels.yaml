apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: add-labels
spec:
  rules:
    - name: add-labels
      match:
        any:
          - resources:
              kinds: [Pod, Service, ConfigMap, Secret, Namespace]
      mutate:
        patchStrategicMerge:
          metadata:
            labels:
              managed: "true"
              +(team): unassigned
            annotations:
              +(example.com/size): "10"
              owner: platform
