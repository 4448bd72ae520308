apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: empty-map-and-list
spec:
  rules:
    - name: empty-map-and-list
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            nodeSelector: {}
            imagePullSecrets: []
            tolerations: []
