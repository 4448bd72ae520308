apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: null-removes
spec:
  rules:
    - name: null-removes
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            affinity: null
            nodeSelector:
              pool: null
            containers:
              - (name): "*"
                resources:
                  limits:
                    cpu: null
