apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: anchor-every-container
spec:
  rules:
    - name: anchor-every-container
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            containers:
              - (name): "*"
                securityContext:
                  readOnlyRootFilesystem: true
            initContainers:
              - (name): "*"
                securityContext:
                  readOnlyRootFilesystem: true
