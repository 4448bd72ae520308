# Nothing is lost, since ALL covers whatever the container dropped.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: list-replaced-capabilities
spec:
  rules:
    - name: list-replaced-capabilities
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
                  capabilities:
                    drop: [ALL]
